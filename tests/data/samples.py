"""A dataset whose samples a function makes from their indices."""

from yuloh.io import Dataset


class Samples(Dataset):
    def __init__(self, sample, length=8):
        self.sample, self.length = sample, length

    def __getitem__(self, index):
        return self.sample(index)

    def __len__(self):
        return self.length
