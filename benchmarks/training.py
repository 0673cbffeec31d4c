"""`duoyi train` without a teacher, and one plain skip-gram run, both from raw text."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from job import CORES, DUOYI, Figures, Job
from timing import command, peak_bytes, timed

from duoyi.senses.model import Model


def _corpus(job: Job) -> Path:
    return job.text if job.size else job.corpus


def duoyi(job: Job) -> Figures:
    spent = timed(command, DUOYI, "train", _corpus(job), "--out", job.scratch / "model")
    return {"duoyi": spent | {"peak": peak_bytes()}}


def _segment(texts: list[str]) -> str:
    from tokens import words

    return "".join(" ".join(words(text)) + "\n" for text in texts)


def gensim(job: Job) -> Figures:
    from gensim.models import Word2Vec
    from sample import texts_of
    from tokens import chunks

    used = Model.load(job.scratch / "model").about["vectors"]
    same = {"vector_size": used["dimensions"], "window": used["window"], "epochs": used["epochs"]}

    def train() -> None:
        texts = (line for text in texts_of(_corpus(job)) for line in text.splitlines())
        path = job.scratch / "words.txt"
        with ProcessPoolExecutor(CORES) as pool, path.open("w", encoding="utf-8") as file:
            file.writelines(pool.map(_segment, chunks(texts)))
        model = Word2Vec(corpus_file=str(path), sg=1, workers=CORES, **same)
        model.wv.save(str(job.scratch / "vectors"))

    return {"gensim": timed(train) | {"peak": peak_bytes()}, "settings": same}
