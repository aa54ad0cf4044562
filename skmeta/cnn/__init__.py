"""Convolutional networks on Keras, which is imported only when one is used."""

from skmeta.cnn._classifier import GWOTunedCNNClassifier

__all__ = ["GWOTunedCNNClassifier"]
