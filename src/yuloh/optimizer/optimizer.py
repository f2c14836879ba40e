"""The base of all optimizers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from .._engine import eager
from .._engine.base import dtypes
from .._engine.ir.schema import using
from .._engine.runtime.updates import Update
from ..framework._modes import static_recorder
from ..nn.clip import ClipGradBase
from ..regularizer import L1Decay, L2Decay
from ..tensor import Tensor
from ..tensor._capturing import really_called, refuse_capture
from ..tensor._ops import C
from ..tensor._tensor import wrap
from . import _state
from ._rules import Rule, number, on_used_rows, update_for
from ._state import Slot, State
from .lr import LRScheduler

Numbers = tuple[float, ...]
Parameters = Iterable[Tensor] | Iterable[dict[str, Any]] | None

_SCHEDULER = "LR_Scheduler"


class Optimizer:
    """Changes parameters so as to lower a loss.

    `parameters` holds tensors, or groups: dicts with "params" and any settings of their own. A group's
    "learning_rate" multiplies the optimizer's.
    """

    # A subclass gives `_slots`, `_rule` and `_advance`, and lists here the settings that a group may have.
    _group_settings: ClassVar[tuple[str, ...]] = ()
    _multi_precision = _lazy_mode = False

    def __init__(
        self,
        learning_rate: float | LRScheduler,
        parameters: Parameters = None,
        weight_decay: Any = None,
        grad_clip: ClipGradBase | None = None,
        name: str | None = None,
    ) -> None:
        kind = type(self).__name__
        if hasattr(self, "_append_optimize_op"):
            raise NotImplementedError(
                f"{kind} defines _append_optimize_op, which yuloh never calls. Override step."
            )
        if isinstance(parameters, Tensor | dict):
            raise TypeError(f"{kind}: parameters must be a list of tensors or of dicts, not a single one.")
        if parameters is None and not static_recorder():
            raise AttributeError(f"{kind} needs parameters, such as model.parameters().")
        if learning_rate is None:
            raise ValueError(f"{kind}: learning_rate must not be None.")
        if not isinstance(learning_rate, float | LRScheduler):
            raise TypeError(
                f"{kind}: learning_rate must be a float or a scheduler, not {type(learning_rate).__name__}."
            )
        if grad_clip is not None and not isinstance(grad_clip, ClipGradBase):
            raise TypeError(
                f"{kind}: grad_clip must be one of nn.ClipGradBy*, not {type(grad_clip).__name__}."
            )
        self._parameter_list: list[Any] = [] if parameters is None else list(parameters)
        self._learning_rate, self._grad_clip, self._name = learning_rate, grad_clip, name
        self.regularization = self._as_decay(weight_decay)
        self._default_dict = {"weight_decay": self.regularization, "grad_clip": grad_clip}
        self._states: dict[Tensor, State] = {}
        self._masters: dict[Tensor, Tensor] = {}
        self._is_restored = False
        self._param_groups = self._parameter_list
        if self._is_grouped():
            self._param_groups = []
            for group in self._parameter_list:
                self._add_param_group(dict(group))

    def _configure(self, **settings: Any) -> None:
        """Keep each setting as the attribute `_name`, and as the default for groups."""
        for key, value in settings.items():
            if value is None:
                raise AssertionError(f"{type(self).__name__}: {key} must not be None.")
            setattr(self, f"_{key}", value)
        self._default_dict |= settings

    def _check_not_negative(self, **settings: Any) -> None:
        for key, value in settings.items():
            if not isinstance(value, LRScheduler) and (value is None or not number(value) >= 0):
                raise ValueError(f"{type(self).__name__}: {key} is {value}, but must be 0 or more.")

    # What a subclass defines

    def _slots(self, param: Tensor) -> list[Slot]:
        """Return the state to keep for a parameter, in the order of Paddle's state dict."""
        return []

    def _rule(self) -> Rule:
        raise NotImplementedError(
            f"{type(self).__name__} has no update rule. Use one of Optimizer's subclasses."
        )

    def _advance(self, rate: float, decay: float, state: State) -> tuple[Numbers, Numbers]:
        """Return the rule's numbers for one step, and the counters after it."""
        return (rate,), ()

    def _rate_and_decay(self, param: Tensor, rate: float) -> tuple[float, float]:
        """Return a parameter's learning rate, and the decay that the rule itself applies to it."""
        return rate, 0.0

    def _gradient_scale(self) -> float:
        return 1.0

    def _stepped_tensors(self, state: State) -> list[eager.EagerTensor]:
        return state.tensors

    # Parameters

    def _is_grouped(self) -> bool:
        return bool(self._parameter_list) and isinstance(self._parameter_list[0], dict)

    def _add_param_group(self, param_group: dict[str, Any]) -> None:
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("The parameters of a group must be in a list: a set has no fixed order.")
        param_group["params"] = params = [params] if isinstance(params, Tensor) else list(params)
        if not set(params).isdisjoint(self._all_parameters()):
            raise ValueError("A parameter is in more than one of the optimizer's groups.")
        for key in ("weight_decay", "grad_clip"):
            param_group.setdefault(key, self._default_dict[key])
        # As in Paddle, a group's settings replace those that a parameter got from its ParamAttr.
        for param in params:
            vars(param).setdefault("optimize_attr", {})["learning_rate"] = param_group.get(
                "learning_rate", 1.0
            )
        self._assign_decay(params, param_group["weight_decay"])
        self._param_groups.append(param_group)

    def _as_decay(self, weight_decay: Any) -> Any:
        return L2Decay(weight_decay) if isinstance(weight_decay, int | float) else weight_decay

    def _assign_decay(self, params: list[Any], weight_decay: Any) -> None:
        penalty = self._as_decay(weight_decay)
        for param in params:
            param.regularizer = penalty

    def _all_parameters(self) -> list[Tensor]:
        if self._is_grouped():
            return [param for group in self._param_groups for param in group["params"]]
        return self._param_groups

    def _setting_of(self, param: Tensor, key: str, default: Any) -> Any:
        groups = self._param_groups if self._is_grouped() else ()
        return next(
            (group[key] for group in groups if key in group and param in set(group["params"])), default
        )

    @really_called(drops_grads=True)
    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Reset the gradients to zero or, without `set_to_zero`, remove them.

        A step skips a parameter that has no gradient, but still decays and moves one whose gradient is zero.
        """
        for param in self._all_parameters():
            if (value := param._value).grad is not None and value.needs_grad:
                if set_to_zero:
                    eager.clear(value.grad)
                else:
                    value.grad = None

    clear_gradients = clear_grad

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Remove the gradients or, without `set_to_none`, reset them to zero."""
        self.clear_grad(not set_to_none)

    # The learning rate

    def get_lr(self) -> float:
        """Return the learning rate that the next step will use."""
        refuse_capture("the learning rate is read as a number, and may change from call to call")
        rate = self._learning_rate
        return rate() if isinstance(rate, LRScheduler) else rate

    @really_called()
    def set_lr(self, value: float) -> None:
        """Change a constant learning rate."""
        if not isinstance(value, int | float):
            raise TypeError(f"set_lr: value must be a float, not {type(value).__name__}.")
        if isinstance(self._learning_rate, LRScheduler):
            raise RuntimeError("set_lr: a scheduler sets this optimizer's rate. Use set_lr_scheduler.")
        self._learning_rate = float(value)

    @really_called()
    def set_lr_scheduler(self, scheduler: LRScheduler) -> None:
        """Let `scheduler` set the learning rate from now on."""
        if not isinstance(scheduler, LRScheduler):
            raise TypeError(f"set_lr_scheduler needs an LRScheduler, not {type(scheduler).__name__}.")
        self._learning_rate = scheduler

    # Stepping

    def step(self) -> None:
        """Update each parameter that has a gradient."""
        if static_recorder():
            raise AssertionError("In static mode, call minimize once. Each run of the program then steps.")
        self._step_all()

    @really_called()
    def _step_all(self) -> None:
        if not self._is_grouped():
            self._apply([(_with_gradients(self._param_groups), None)])
        else:
            self._apply([(_with_gradients(group["params"]), group) for group in self._param_groups])

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> tuple[Any, list[tuple[Tensor, Tensor]]]:
        """Step with the gradients that `loss.backward()` left. Return None and the (param, grad) pairs.

        In static mode, add the gradients and the step to the program, and return the step in place of None.
        """
        pairs = self.backward(loss, startup_program, parameters, no_grad_set)
        return self.apply_gradients(pairs), pairs

    def backward(
        self,
        loss: Tensor,
        startup_program: Any = None,
        parameters: Any = None,
        no_grad_set: Any = None,
        callbacks: Any = None,
    ) -> list[tuple[Tensor, Tensor]]:
        """Return the (param, grad) pairs that `loss.backward()` has left. It runs no backward pass itself."""
        if not isinstance(loss, Tensor):
            raise AssertionError(f"loss must be a Tensor, not {type(loss).__name__}.")
        if recorder := static_recorder():
            chosen = parameters or self._all_parameters() or None
            return recorder.append_backward(loss, chosen, no_grad_set, callbacks)
        skipped = {item if isinstance(item, str) else item.name for item in no_grad_set or ()}
        pairs = _with_gradients(parameters or self._all_parameters())
        return [(param, wrap(grad)) for param, grad in pairs if not skipped or param.name not in skipped]

    def apply_gradients(self, params_grads: Sequence[tuple[Tensor, Tensor | None]]) -> Any:
        """Update the parameters of (param, grad) pairs with those gradients."""
        if recorder := static_recorder():
            return recorder.append_update(self, params_grads)
        return self._apply_gradients(params_grads)

    @really_called()
    def _apply_gradients(self, params_grads: Sequence[tuple[Tensor, Tensor | None]]) -> None:
        grads = {param: grad._value for param, grad in params_grads if grad is not None}
        batches: list[Any] = [
            ([(param, grads.pop(param)) for param in group["params"] if param in grads], group)
            for group in (self._param_groups if self._is_grouped() else ())
        ]
        self._apply([*batches, (list(grads.items()), None)] if grads else batches)

    def _apply(self, batches: list[tuple[list[tuple[Tensor, Any]], dict[str, Any] | None]]) -> None:
        work: dict[Update, list[Any]] = {}
        advanced: dict[State, Numbers] = {}
        with eager.recording(False), using(None):  # auto_cast must not touch a step
            for pairs, group in batches:
                if self._is_grouped():
                    for key in self._group_settings:
                        setattr(self, f"_{key}", (group or {}).get(key, self._default_dict[key]))
                self._plan(pairs, self._grad_clip if group is None else group["grad_clip"], work, advanced)
            # Nothing has changed yet, so an error above loses nothing.
            _carry_out(work, advanced)

    def _plan(
        self,
        pairs: list[Any],
        clip: Any,
        work: dict[Update, list[Any]],
        advanced: dict[State, Numbers],
    ) -> None:
        """Add to `work` what each update must run on, and to `advanced` the counters after this step."""
        if clip is not None:
            clipped = clip([(param, wrap(grad)) for param, grad in pairs])
            pairs = [(param, grad._value) for param, grad in clipped if grad is not None]
        scale = self._gradient_scale()
        rule, base_rate = self._rule(), number(self.get_lr())
        shared: dict[Any, Any] = {}  # parameters mostly agree in their numbers, which are worked out once
        for param, grad in pairs:
            state = self._states.get(param) or self._start(param)
            if state in advanced:  # As in Paddle, a parameter that is listed twice takes two steps.
                _carry_out(work, advanced)
                shared.clear()
            if grad._storage is not None and grad._storage is param._value._storage:
                grad = C.assign(wrap(grad))._value  # the kernel would read elements that it has written
            attributes = vars(param)
            factor = attributes["optimize_attr"]["learning_rate"] if "optimize_attr" in attributes else 1.0
            penalty = attributes.get("regularizer") or self.regularization
            if penalty is not None and type(penalty) not in (L1Decay, L2Decay):
                term = C.scale(penalty(param, wrap(grad), None), 1 / scale)
                grad, penalty = C.add(wrap(grad), term)._value, None
            rates = self._rate_and_decay(param, base_rate * factor)
            is_lazy = self._lazy_mode and "_has_sparse_gradient" in attributes
            key = (rates, is_lazy, penalty, state.counters, state.dtype, state.master is None)
            if (found := shared.get(key)) is None:
                numbers, counters = self._advance(*rates, state)
                numbers = (scale,) * (scale != 1) + ((number(penalty._coeff),) if penalty else ()) + numbers
                kind: Any = type(penalty) if penalty else None
                own_rule = on_used_rows(rule) if is_lazy else rule
                update = update_for(own_rule, len(state.tensors), state.master is not None, kind, scale != 1)
                found = shared[key] = (
                    work.setdefault(update, []),
                    numbers,
                    _state.rounded(counters, state.dtype),
                )
            weights = [param._value] if state.master is None else [param._value, state.master._value]
            found[0].append((weights + self._stepped_tensors(state), (grad, *found[1])))
            advanced[state] = found[2]

    def _start(self, param: Tensor) -> State:
        slots = self._slots(param)
        if self._is_restored and slots:
            raise AssertionError(
                f"The state dict that was loaded lacks {param.name}_{slots[0].name}_0, so that parameter's "
                "state would restart. Load a state dict that covers every parameter that is trained."
            )
        return self._new_state(param, slots)

    def _new_state(self, param: Tensor, slots: list[Slot]) -> State:
        if self._multi_precision and param._value.dtype in dtypes.HALVES and param not in self._masters:
            self._masters[param] = _state.new_master(param)
        return self._states.setdefault(param, State.fresh(param, slots, self._masters.get(param)))

    def _forget(self, param: Tensor) -> None:
        self._states.pop(param, None)
        self._masters.pop(param, None)

    # State

    @property
    def _master_weights(self) -> dict[str, Tensor]:
        return {param.name: _state.marked(param, master) for param, master in self._masters.items()}

    @property
    def _accumulators(self) -> dict[str, dict[str, Tensor]]:
        """The state's tensors, by slot and then by the name of the parameter or of its master copy."""
        accumulators: dict[str, dict[str, Tensor]] = {}
        for param, state in self._states.items():
            owner = param if state.master is None else state.master
            for slot, entry in zip(state.slots, state.entries(), strict=True):
                is_single = slot.is_counter and slot.shape == (1,)
                accumulators.setdefault(slot.name, {})[owner.name] = _state.marked(param, entry, is_single)
        return accumulators

    def get_opti_var_name_list(self) -> list[str]:
        """Return the names of the state's tensors."""
        return [key for state in self._states.values() for key in state.keys]

    def state_dict(self) -> dict[str, Any]:
        """Return the state under Paddle's keys, with any master weights and the scheduler's state."""
        refuse_capture("an optimizer's state is read")
        entries: dict[str, Any] = {
            entry.name: entry for tensors in self._accumulators.values() for entry in tensors.values()
        }
        if self._masters:
            entries[_state.MASTERS] = self._master_weights
        if isinstance(self._learning_rate, LRScheduler):
            entries[_SCHEDULER] = self._learning_rate.state_dict()
        return entries

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`, ours or Paddle's. If it does not fit, raise and change nothing."""
        refuse_capture("an optimizer's state is loaded")
        entries = dict(state_dict)
        schedule, params = entries.pop(_SCHEDULER, None), self._all_parameters()
        masters = _state.sort_masters(entries.pop(_state.MASTERS, {}), params)
        slots = {param: self._slots(param) for param in params}
        found = _state.sort_entries(entries, slots)
        for param, state in self._states.items():
            if state.slots and param not in found:
                raise AssertionError(f"set_state_dict: the state dict lacks {state.keys[0]}.")
        if isinstance(self._learning_rate, LRScheduler):
            if schedule is None:
                raise AssertionError(
                    f"set_state_dict: the state dict lacks {_SCHEDULER}, the schedule's state."
                )
            self._learning_rate.set_state_dict(schedule)
        for param in params:
            if param in found or param in masters:
                state = self._states.get(param) or self._new_state(param, slots[param])
                if param in found:
                    state.restore(found[param])
                if param in masters and state.master is not None:
                    eager.overwrite(state.master._value, masters[param])
        self._is_restored = bool(found)

    load_state_dict = set_state_dict


def _carry_out(work: dict[Update, list[Any]], advanced: dict[State, Numbers]) -> None:
    """Do what has been planned, and empty both."""
    for update, arguments in work.items():
        update.run(arguments)
    for state, counters in advanced.items():
        state.counters = counters
    work.clear()
    advanced.clear()


def _with_gradients(params: Iterable[Tensor]) -> list[tuple[Tensor, Any]]:
    return [
        (param, value.grad)
        for param in params
        if (value := param._value).needs_grad and value.grad is not None
    ]
