"""What a report says, its formats, the Results page's figures and the release."""
