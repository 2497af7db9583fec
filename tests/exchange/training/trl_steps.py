"""Runs in the Python that has TRL. `load FILE` or `train KIND FILE` prints what it saw, as JSON."""

import json
import sys
import tempfile
from pathlib import Path

import datasets

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST = 256  # tokens, from the end, where the reply is


def load(path):
    """In chunks of one or two rows, the types come from the first rows alone, as they do in a large file."""
    first = len(Path(path).read_bytes().splitlines()[0])
    whole, chunked = (
        list(datasets.load_dataset("json", data_files=path, split="train", **more))
        for more in ({}, {"chunksize": first + 2})
    )
    return {"whole": whole, "chunked": chunked}


def train(kind, path):
    import torch
    import trl
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    # The model's own template drops tools. This one has the same special tokens.
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates" / "qwen2_5.jinja").read_text()
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    before = model.model.layers[0].mlp.up_proj.weight.detach().clone()
    trainer_type, config_type = {
        "sft": (trl.SFTTrainer, trl.SFTConfig),
        "preference": (trl.DPOTrainer, trl.DPOConfig),
        "steps": (trl.KTOTrainer, trl.KTOConfig),
    }[kind]
    rows = datasets.load_dataset("json", data_files=path, split="train")
    with tempfile.TemporaryDirectory() as folder:
        config = config_type(
            output_dir=folder,
            max_steps=1,
            per_device_train_batch_size=2 if kind == "steps" else 1,
            learning_rate=1e-4,
            max_length=None,
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            save_strategy="no",
            report_to="none",
        )
        trainer = trainer_type(model=model, args=config, train_dataset=rows, processing_class=tokenizer)
        first = trainer.train_dataset[0]
        texts = {name: tokenizer.decode(ids) for name, ids in first.items() if name.endswith("_ids")}
        if "labels" in first:
            texts["trained"] = tokenizer.decode([token for token in first["labels"] if token != -100])
        # The whole text is rendered and checked above. Two cores train on its end.
        long = [name for name in first if name in ("input_ids", "labels", "prompt_ids")]
        trainer.train_dataset = trainer.train_dataset.map(lambda row: {name: row[name][-LONGEST:] for name in long})
        loss = trainer.train().training_loss
    moved = (model.model.layers[0].mlp.up_proj.weight.detach() - before).abs().max().item()
    return {"loss": loss, "moved": moved, "trl": trl.__version__, **texts}


if __name__ == "__main__":
    print("\n" + json.dumps({"load": load, "train": train}[sys.argv[1]](*sys.argv[2:])))
