"""The Gradio pages, each in a folder with its templates, script and style."""
