import optsum


def fit_documents(documents, question, embeddings, budget, count_tokens):
    """The documents to put in the prompt, best first. `count_tokens` may be `llm.get_num_tokens`."""
    if not documents:
        return []
    texts = [document.page_content for document in documents]
    vectors, query = embeddings.embed_documents(texts), embeddings.embed_query(question)
    result = optsum.select(vectors, budget, costs=list(map(count_tokens, texts)), query=query)
    return [documents[row] for row in result.order]
