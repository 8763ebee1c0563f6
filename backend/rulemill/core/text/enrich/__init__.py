"""Text enrichment: the twelve types of Christen et al. (2015), Table III."""

from rulemill.core.text.enrich.enricher import TYPES, Enricher
from rulemill.core.text.enrich.lexicon import Lexicon

__all__ = ["TYPES", "Enricher", "Lexicon"]
