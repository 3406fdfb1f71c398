import optsum


def fit_nodes(nodes, budget, count_tokens):
    """The scored nodes to put in the prompt, best first. The built-in vectors find the near copies."""
    if not nodes:
        return []
    texts, scores = [node.get_content() for node in nodes], [node.score for node in nodes]
    result = optsum.select(texts, budget, costs=list(map(count_tokens, texts)), scores=scores)
    return [nodes[row] for row in result.order]
