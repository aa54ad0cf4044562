"""Wavelets evolved for one kind of image."""

from skmeta.wavelet._transformer import LiftingWaveletTransformer

__all__ = ["LiftingWaveletTransformer"]
