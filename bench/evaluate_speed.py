"""Times `ptekit evaluate` beside a loop over TFLite Micro's interpreter, and a call from Python.

    python bench/evaluate_speed.py MODEL.tflite [SAMPLES]

The model is an int8 classifier. TFLite Micro's answers are the labels, so all must be right.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from tflite_micro.python.tflite_micro import runtime

import ptekit

T = TypeVar("T")


def timed(name: str, count: int, work: Callable[[], T]) -> T:
    started, before = time.perf_counter(), sum(os.times()[:4])
    result = work()
    wall, processor = time.perf_counter() - started, sum(os.times()[:4]) - before
    print(f"{name:24}{1e3 * wall / count:8.3f} ms a sample, {1e3 * processor / count:.3f} of CPU")
    return result


def main(path: str, samples: str = "1000") -> None:
    model, count = ptekit.load(path), int(samples)
    inputs = np.random.default_rng(0).integers(-128, 128, (count, *model.inputs[0].shape), np.int8)
    interpreter = runtime.Interpreter.from_file(path, arena_size=4 << 20)

    def answer(index: int) -> int:
        interpreter.set_input(inputs[index], 0)
        interpreter.invoke()
        return int(interpreter.get_output(0).argmax())

    labels = timed("TFLite Micro", count, lambda: [answer(index) for index in range(count)])
    for name, jobs in (("evaluate, one thread", 1), ("evaluate", None)):
        evaluation = timed(name, count, partial(model.evaluate, inputs, labels, jobs=jobs))
        assert evaluation.correct == count
    timed("model(x), its own CPU", count, lambda: [model(sample) for sample in inputs])


if __name__ == "__main__":
    main(*sys.argv[1:])
