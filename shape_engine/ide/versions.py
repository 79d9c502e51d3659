"""What is known about one text of a buffer, and how much of that an edit leaves standing."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from shape_engine.ide import changes, patching
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.recording import Recorder
from shape_engine.ide.records import Record, text_of
from shape_engine.ide.shifting import Layout
from shape_engine.ide.survey import MAX_RECORDS, Archive, Survey
from shape_engine.infer import upkeep
from shape_engine.infer.log import MEMBERS
from shape_engine.infer.seeds import Known
from shape_engine.infer.units import Outline, Unit
from shape_engine.results import Hint, Report
from shape_engine.values import Tensor

MAX_EDITED_UNITS = 4
"""After an edit to more functions than this, what their callers pass is worked out anew."""


@dataclass(slots=True, eq=False)
class Version:
    outline: Outline
    layout: Layout
    roots: list[str]
    """Where its imports are looked for."""
    clock: int
    dependencies: set[str]
    archive: Archive = field(default_factory=dict)
    seeds: Known = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    """The units whose seeds are known."""
    records: dict[str, Record] = field(default_factory=dict)
    """The latest of each unit, which was made with those seeds."""
    outdated: set[str] = field(default_factory=set)
    """The units whose latest record read something that has changed."""
    edited: set[str] = field(default_factory=set)
    """Those of them that have changed themselves."""
    hints: dict[str, tuple[Hint, ...]] = field(default_factory=dict)
    shown: dict[str, Presentation] = field(default_factory=dict)
    """The views of this very text."""
    added: dict[str, Presentation] = field(default_factory=dict)
    """The views of the statements that an isolated edit added."""
    base: tuple[Presentation, Layout] | None = None
    """An earlier view of the only function that has changed since."""
    is_inert: bool = False
    """That change only reads variables, so the function's callers make the calls that they did."""
    report: Report | None = None

    def current(self, key: str) -> Record | None:
        record = None if key in self.outdated else self.records.get(key)
        return record and record.at(self.layout)

    def after(self, survey: Survey, seeds: Known) -> Version:
        """This text, with the records of a survey in place of its own."""
        records = survey.records
        done = Version(self.outline, self.layout, self.roots, self.clock, self.dependencies, self.archive)
        done.seeds, done.settled, done.records = seeds, set(records), records
        done.shown = {key: view for key, view in list(self.shown.items()) if records.get(key) is self.records.get(key)}
        done.shown |= survey.shown
        done.report = survey.report() if len(records) == len(self.outline.units) else None
        return done

    def run(self, recorder: Recorder, unit: Unit) -> Record:
        """Analyse one unit with the seeds that are known."""
        key, runner, earlier = unit.key, recorder.runner, self.records.get(unit.key)
        if earlier is not None:
            runner.step_limit = earlier.premises.ration.step_limit
            runner.steps_left = -1 if earlier.premises.ration.is_overdrawn else max(runner.steps_left, 0)
        answers = earlier.premises.answers if earlier else {}
        record, self.shown[key] = recorder.record(unit, lambda *asked: answers.get(asked, False))
        self.dependencies |= runner.loader.dependencies - {self.layout.path}
        if self.current(key) is None:
            self.archive[key] = (record, *self.archive.get(key, ()))[:MAX_RECORDS]
            self.records[key] = record
            self.outdated.discard(key)
            self.edited.discard(key)
            self._unsettle(callee for (callee, _), _ in {*record.observed} ^ {*(earlier.observed if earlier else ())})
        return record

    def _unsettle(self, keys: Iterable[str]) -> None:
        """These units may have other seeds now, and so may those that they call."""
        doubted = set(keys)
        while doubted := doubted & self.settled:
            self.settled -= doubted
            records = list(self.records.items())
            calls = (record.observed for key, record in records if key in doubted)
            users = {key for key, record in records if not doubted.isdisjoint(record.premises.seeds)}
            doubted = users | {callee for observed in calls for (callee, _), _ in observed}


class Succession:
    """Gives a version what its edit left standing of the one before."""

    def __init__(self, old: Version, new: Version, recorder: Recorder) -> None:
        """The recorder is for the new text, and has the old seeds."""
        self._old = old
        self._new = new
        self._recorder = recorder
        self._names: set[str] = set()
        self._attributes: dict[str, set[str]] = {}
        """Those that the edit sets or unsets, for each name at the top level whose class has them."""
        self._broken: set[str] = set()
        self._extended: set[str] = set()
        """The constructors that build what they did before, but for some attributes."""
        self._isolated: dict[str, tuple[patching.Edit, Presentation]] = {}
        self._touched: set[str] = set()

    def carry_over(self) -> None:
        old, new = self._old, self._new
        change = changes.between(old.outline, new.outline) if old.roots == new.roots else None
        if change is None:
            return
        self._names, self._broken, self._touched = set(change.names), set(change.units), {*change.units, *change.edited}
        is_local = not change.names and len(self._touched) <= MAX_EDITED_UNITS
        new.seeds, new.settled = old.seeds, set(old.settled if is_local else ())
        new.records = {key: record for key, record in list(old.records.items()) if key in new.outline.units}
        new.outdated, new.edited = set(new.records), (old.edited | self._touched) & new.outline.units.keys()
        for key in change.edited:
            if not is_local or not self._is_harmless(new.outline.units[key]):
                self._broken.add(key)
        for key in self._broken:
            for unit in (old.outline.units.get(key), new.outline.units.get(key)):
                if unit and unit.node and not unit.is_constructor:
                    self._sets(key, upkeep.changed_attributes(unit.node))
        self._keep_records()
        if is_local and len(self._touched) == len(change.edited) == 1:
            self._keep_base(change.edited[0])
        new.dependencies |= self._recorder.runner.loader.dependencies - {new.layout.path}

    def _is_harmless(self, unit: Unit) -> bool:
        """Whether the edit to a function can matter only to those that read what it sets, or that call it."""
        old, new, key = self._old, self._new, unit.key
        record = old.records.get(key) if key not in old.outdated else None
        edit = patching.edit_of(old.outline.units[key], old.outline.module, unit, new.outline.module)
        if record is None or edit is None:
            return False
        if views := patching.isolated(self._recorder.runner, unit, record.body, edit):
            bound = [each.value for view in views for each in view.log.sightings if each.kind == "binding"]
            if all(map(patching.names_no_size, bound)):
                self._isolated[key] = edit, Presentation(views[1], self._recorder.runner.registry)
            is_member = not all(isinstance(value, Tensor) and value.leaf is None for value in bound)
        elif unit.is_constructor and _is_contained(record, old, edit.removed):
            if not _is_contained(new.run(self._recorder, unit), new, edit.added):
                return False
            self._extended.add(key)
            is_member = True
        else:
            return False
        if edit.attributes and unit.owner:
            self._sets(key, [*edit.attributes, f"{unit.owner.name}.__dict__", *[MEMBERS] * is_member])
        return True

    def _sets(self, key: str, attributes: Iterable[str]) -> None:
        self._attributes.setdefault(key.partition(".")[0], set()).update(attributes)

    def _keep_records(self) -> None:
        old, new = self._old, self._new
        for key, records in list(old.archive.items()):
            if key in new.outline.units and key not in new.archive:
                new.archive[key] = tuple(filter(None, [self._kept(key, record) for record in records]))
        for key in new.outdated - old.outdated:
            if record := self._kept(key, new.records[key]):
                new.records[key] = record
                new.outdated.discard(key)
        for key, (_, added) in self._isolated.items():
            if key not in new.outdated:
                new.edited.discard(key)
                new.added[key] = added

    def _kept(self, key: str, record: Record) -> Record | None:
        called, built_by, lasting, names = record.reads
        is_same = self._broken.isdisjoint(called) and self._broken.isdisjoint(built_by)
        is_same = is_same and self._extended.isdisjoint(called) and self._touched.isdisjoint(lasting)
        is_same = is_same and self._names.isdisjoint(names)
        if not is_same or any(cls in names and not names.isdisjoint(some) for cls, some in self._attributes.items()):
            return None
        if key not in self._isolated:
            return None if key in self._touched else record
        before = record.at(self._old.layout)
        return before and patching.patched(before, *self._isolated[key], self._new.layout)

    def _keep_base(self, key: str) -> None:
        old = self._old
        if key in old.shown:
            self._new.base = old.shown[key], old.layout
        elif old.base and old.base[0].view.unit.key == key:
            self._new.base = old.base


def _is_contained(record: Record, version: Version, statements: list[ast.stmt]) -> bool:
    return all(text_of(version.outline.module, statement) in record.body.contained for statement in statements)
