"""Time-augmented signature features of irregular series."""

from ._transformers import LevyAreaTransformer, LogSignatureTransformer, SignatureTransformer

__all__ = ["LevyAreaTransformer", "LogSignatureTransformer", "SignatureTransformer"]
