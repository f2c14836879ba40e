"""`enable_compat`, in a process of its own, beside a stand-in for PyTorch."""

from tests.support.hosts import output

PROGRAM = """
    import yuloh as paddle
    import torch as real

    with paddle.use_compat_guard():
        import torch
        import torch.nn.functional as F
        from torch import nn
        assert torch.sin is paddle.sin and torch.sort is paddle.compat.sort and torch.tensor([1]).item() == 1
        assert nn.Linear is paddle.compat.nn.Linear and nn.Conv2D is paddle.nn.Conv2D and nn.functional is F
        assert F.pad is paddle.compat.nn.functional.pad and not hasattr(torch, "no_such_name")
        paddle.compat.extend_torch_proxy_blocked_modules(["blocked"])
        import blocked
        assert blocked.torch is real
    import torch
    assert torch is real and paddle.nn.Linear is not nn.Linear

    paddle.enable_compat(scope="scoped")
    import scoped, torch
    assert scoped.torch.sin is paddle.sin and scoped.later().sin is paddle.sin and torch is real
    paddle.disable_compat()
    assert scoped.later() is real
"""


def test_torch_is_yuloh_only_where_asked(tmp_path):
    (tmp_path / "torch.py").write_text("")
    for name in ("blocked", "scoped"):
        (tmp_path / f"{name}.py").write_text("import torch\ndef later():\n import torch\n return torch\n")
    output(PROGRAM, cwd=tmp_path)
