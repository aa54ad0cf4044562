"""Texture features and per-pixel texture labels, from tuned 5 x 5 masks."""

from skmeta.texture._segmenter import TunedMaskSegmenter
from skmeta.texture._transformer import TunedMaskTextureTransformer

__all__ = ["TunedMaskSegmenter", "TunedMaskTextureTransformer"]
