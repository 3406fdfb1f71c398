"""The chance that a reference summary holds each word and bigram of a text, and how it is learned."""
