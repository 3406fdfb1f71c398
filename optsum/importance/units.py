"""What the distributions count."""

from typing import Literal, NamedTuple, get_args

from optsum.errors import NotApplicable, unknown_name
from optsum.text.document import Document
from optsum.text.ngrams import ngrams
from optsum.text.settings import TextSettings
from optsum.text.tokens import tokenizer

Kind = Literal["stems", "words", "bigrams"]
Words = Literal["content", "all"]


class Units(NamedTuple):
    kind: Kind
    words: Words
    settings: TextSettings
    language: str

    @classmethod
    def of(cls, document: Document, kind: Kind, words: Words) -> "Units":
        """As asked; but a text with no such units falls back on stop words, and then on single words."""
        for name, value, known in (("units", kind, Kind), ("words", words, Words)):
            if value not in get_args(known):
                raise unknown_name(name, value, get_args(known))
        choices: list[tuple[Kind, Words]] = [(kind, words), (kind, "all"), ("stems", words), ("stems", "all")]
        for choice in choices:
            units = cls(*choice, document.settings, document.language)
            if any(map(units.split, document.sentences)):
                return units
        raise NotApplicable("the text has no words")

    @property
    def name(self) -> str:
        stemmed = self.settings.stem and self.kind != "words"
        single = "stems" if stemmed else "words"
        return f"{single} in pairs" if self.kind == "bigrams" else single

    def split(self, sentence: str) -> list[str]:
        stem = self.settings.stem and self.kind != "words"
        tokens = tokenizer(self.settings, self.language, stem, self.words == "content")(sentence)
        return list(map(" ".join, ngrams(tokens, 2))) if self.kind == "bigrams" else tokens

    def split_text(self, text: str) -> list[str]:
        """The units of a text of several sentences. No bigram spans two of them."""
        if self.kind != "bigrams":
            return self.split(text)
        return [unit for sentence in self.sentences(text) for unit in self.split(sentence)]

    def sentences(self, text: str) -> list[str]:
        from optsum.text.sentences import split_sentences

        return [found for line in text.split("\n") for found in split_sentences(line, self.settings)]
