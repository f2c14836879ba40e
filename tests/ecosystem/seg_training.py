"""PaddleSeg's training, as its repository's script starts it: CONFIG SAVE_DIR ITERS [CHECKPOINT].

The wheel has the loop but no command. The first run leaves its initial weights for the others.
"""

import random
import sys
from pathlib import Path

import numpy as np
import paddle
from paddleseg.core import train
from paddleseg.cvlibs import Config, SegBuilder

from tests.ecosystem.toolkits.seg import rescaled  # importing this mends Paddle


def main(path, save_dir, iters, checkpoint=None):
    random.seed(0), np.random.seed(0), paddle.seed(0)
    config = Config(path)
    builder = SegBuilder(config)
    if (initial := Path(path).with_suffix(".pdparams")).exists():
        builder.model.set_state_dict(paddle.load(str(initial)))
    else:
        paddle.save(rescaled(builder.model).state_dict(), str(initial))
    train(
        builder.model,
        builder.train_dataset,
        val_dataset=builder.val_dataset,
        optimizer=builder.optimizer,
        losses=builder.loss,
        batch_size=config.batch_size,
        iters=int(iters),
        save_dir=save_dir,
        resume_model=checkpoint,
        log_iters=1,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
