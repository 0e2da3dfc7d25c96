"""What dentview says about itself, in the window and on paper."""

NOT_A_DEVICE = (
    "dentview is for teaching and research. It is not a cleared medical device, and a dentist must check every finding."
)
