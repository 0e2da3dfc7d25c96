"""From a frontal photograph to numbered crowns and graded gum sites."""
