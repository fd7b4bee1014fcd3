"""The requests to a provider that hold no turn of a conversation. Any other that is not read counts as unread."""

import re
from urllib.parse import unquote

_OTHER_MODEL = re.compile(r"/models?/.*(?:embed|rerank|count-tokens)[^/]*(?::predict|:rawPredict|/invoke)$")
# Each is the end of a path, under any base. Batches are not listed, since they hold conversations.
_ENDS = (
    # Counts of tokens, and a history that is shortened
    r"/(?:count_tokens|count-tokens|input_tokens|compact|tokenize|detokenize)",
    r":(?:countTokens|computeTokens|countTextTokens|countMessageTokens)",
    # Embeddings, ranking and moderation
    r"/(?:embeddings|embed|rerank|moderations)|:(?:embedContent|batchEmbedContents|asyncBatchEmbedContent|embedText)",
    _OTHER_MODEL.pattern,
    r"/guardrail/.+/apply",
    # What a provider stores
    r"/(?:files|uploads|vector_stores|containers|skills|cachedContents|fileSearchStores|fine_tuning)(?:/[^/]+){0,4}",
    r"/conversations(?:/[^/]+(?:/items)?)?|/chat/completions/[^/]+",
    r"[/:]cancel",
    # Sound and pictures
    r"/audio/(?:speech|transcriptions|translations)|/images/(?:generations|edits|variations)",
    # Ollama's models
    r"/api/(?:show|pull|push|create|copy|delete|blobs/[^/]+)",
)
_PATH = re.compile(f"(?:{'|'.join(_ENDS)})$")


def is_of_no_chat_model(path: str) -> bool:
    """Amazon and Google serve every kind of model at one endpoint, so only the model's name tells."""
    return bool(_OTHER_MODEL.search(unquote(path)[-512:]))


def is_housekeeping(path: str) -> bool:
    return bool(_PATH.search(unquote(path).rstrip("/")[-512:]))
