"""The model lies in other files, one folder up."""

import sentencepiece
import torch
from nets.decoder import Decoder

pieces = sentencepiece.SentencePieceProcessor(model_file="pieces.model")
model = Decoder(pieces.get_piece_size())
model.load_state_dict(torch.load("runs/best.pt"))
while True:
    print(pieces.decode(model(torch.tensor([pieces.encode(input("you: "))]))[0].argmax(-1).tolist()))
