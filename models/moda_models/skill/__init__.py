"""How well hidden molecules are predicted, judged on measured ones that were held out."""
