"""The model in readable words: relatives, explanations, labels and subjects."""
