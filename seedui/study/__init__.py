"""People at work: who may join, which items each gets, and how their answers are judged."""
