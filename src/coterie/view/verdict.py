"""The evidence for a result that brings none: a cut, or the answer of another method."""

import coterie
from coterie.results.partition import Partition
from coterie.results.summary import WEAK_EVIDENCE


def grade(evidence: float) -> str:
    return "none" if evidence <= 0 else "weak" if evidence < WEAK_EVIDENCE else "strong"


def judge(result: Partition) -> tuple[float, str]:
    """The evidence for these very groups, and a sentence on it."""
    null = result.options.get("null", "auto") if result.method == "detect" else "auto"
    evidence = coterie.metrics.evidence(result.graph, result, null=null)
    words = {
        "none": "No evidence that these groups are denser than chance ({}).",
        "weak": "Weak evidence ({}): a random graph could show as much. Take it as a hint.",
        "strong": "Strong evidence ({}): a random graph would hardly ever show as much.",
    }
    return evidence, words[grade(evidence)].format(f"{evidence:,.1f} nats")
