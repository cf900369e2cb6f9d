"""From embeddings and human tags to suggestions. `docs/method.md` walks through the steps."""

from tagging.engine.method.classifier import Classifier, Scores, from_sentences
from tagging.engine.method.examples import Examples
from tagging.engine.method.fitting import Fit, fit
from tagging.engine.method.held_out import HeldOut

__all__ = ["Classifier", "Examples", "Fit", "HeldOut", "Scores", "fit", "from_sentences"]
