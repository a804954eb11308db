"""Tables, figures, the key audit and exports."""
