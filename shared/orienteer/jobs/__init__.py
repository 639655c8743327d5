"""Jobs: submitting them, their steps and states, and the broker that wakes the workers."""
