"""Stages for text of 20 words a row, and for baskets. A feature stage is fitted, and transforms every row."""

from collections.abc import Iterator
from typing import Any

from compare import generators as make
from compare.case import Case, Peer, Settings, Stage, stage
from compare.data import Data
from compare.generators import STOP_WORDS
from compare.peers import features, spark
from compare.peers.estimators import sklearn

_WORD = r"\w+"
_TEXT = "feature_extraction.text"


def _with_vectorizers(use: Any) -> Peer:
    return features.calling("scikit-learn", f"sklearn.{_TEXT}", lambda text, x, _: use(text, x))


def _hashed_tf_idf(text: Any, x: list[str]) -> Any:
    hasher = text.HashingVectorizer(token_pattern=_WORD, stop_words=STOP_WORDS, norm=None, alternate_sign=False, n_features=2**18)
    return text.TfidfTransformer(norm=None).fit_transform(hasher.transform(x))


def _analysed(**params: Any) -> Peer:
    """Applies one step of a vectorizer's analysis to lists of words."""
    plain = {"lowercase": False, "tokenizer": lambda words: words, "token_pattern": None}
    return _with_vectorizers(lambda text, x: list(map(text.CountVectorizer(**plain, **params).build_analyzer(), x)))


def cases(s: Settings) -> Iterator[Case]:
    texts, few_texts = Data(make.texts, (s.rows(1e6),)), Data(make.texts, (s.rows(1e5),))
    baskets, few_baskets = Data(make.baskets, (s.rows(1e6),)), Data(make.baskets, (s.rows(1e5),))

    def case(peer: Peer, *stages: Stage, name: str = "", data: Data = texts) -> Case:
        chain = [each | {"outputCol": f"out{i}"} for i, each in enumerate(stages)]
        chain[1:] = [each | {"inputCol": f"out{i}"} for i, each in enumerate(chain[1:])]
        # The two sides' hashes collide in different places.
        return Case(
            name or stages[0]["type"], "", data, chain, [peer], {"entries": 1e-3}, f"api transform {chain[-1]['outputCol']}"
        )

    def of_words(kind: str, **params: Any) -> Stage:
        return stage(kind, inputCol="words", **params)

    tokenize, idf = stage("RegexTokenizer", inputCol="text", pattern=_WORD, gaps=False), stage("IDF", inputCol="features")
    stop = of_words("StopWordsRemover", stopWords=STOP_WORDS)
    tf_idf = sklearn(f"{_TEXT}.TfidfVectorizer", token_pattern=_WORD, stop_words=STOP_WORDS, norm=None).to(features.transform)
    yield case(tf_idf, tokenize, stop, stage("CountVectorizer"), idf, name="tokenize, stop words, count, IDF")
    yield case(_with_vectorizers(_hashed_tf_idf), tokenize, stop, stage("HashingTF"), idf, name="tokenize, stop words, hash, IDF")
    yield case(
        _with_vectorizers(lambda text, x: list(map(text.CountVectorizer(token_pattern=_WORD).build_analyzer(), x))), tokenize
    )
    yield case(_analysed(stop_words=STOP_WORDS), stop)
    yield case(_analysed(ngram_range=(2, 2)), of_words("NGram"))
    hasher = sklearn("feature_extraction.FeatureHasher", 2**18, input_type="string", alternate_sign=False)
    yield case(hasher.to(features.transform), of_words("HashingTF"))
    yield case(
        sklearn(f"{_TEXT}.CountVectorizer", analyzer=lambda words: words).to(features.transform), of_words("CountVectorizer")
    )
    counts = Data(make.documents, (s.rows(1e6), 5000), "libsvm")
    yield case(sklearn(f"{_TEXT}.TfidfTransformer", norm=None).to(features.transform), idf, data=counts)
    hasher = sklearn("feature_extraction.FeatureHasher", 2**18, alternate_sign=False)
    yield case(hasher.to(features.transform), stage("FeatureHasher", inputCols=["x", "city", "shop"]), data=baskets)
    yield case(spark.TRANSFORM, stage("Tokenizer", inputCol="text"), data=few_texts)

    evaluator, peer = stage("MultilabelClassificationEvaluator", labelCol="items"), Peer("scikit-learn", features.multilabel_f1)
    yield Case(evaluator["type"], "", baskets, [], [peer], {"value": 1e-6}, "api evaluate", {"evaluate": [evaluator]})
    frequent = stage("FPGrowth", minSupport=max(0.001, 10 / few_baskets.training_rows), predictionCol="suggestions")
    yield Case("FPGrowth", "", few_baskets, [frequent], [spark.ITEMSETS], {"itemsets": 0})
    frequent = stage("PrefixSpan", sequenceCol="items", minSupport=max(0.005, 10 / few_baskets.training_rows))
    yield Case("PrefixSpan", "", few_baskets, [frequent], [spark.PATTERNS], {"patterns": 0})
    yield Case("Word2Vec", "", few_texts, [of_words("Word2Vec", outputCol="vector")], [spark.FIT])
