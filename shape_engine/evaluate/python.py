"""The evaluator, put together."""

from __future__ import annotations

import shape_engine.stdlib  # noqa: F401  (registers the builtins)
from shape_engine.annotations import contracts
from shape_engine.evaluate import assignment, calls, definitions, expressions, imports, members, modules, statements
from shape_engine.machine.evaluator import Evaluator
from shape_engine.objects import attributes, subscripts


class Python:
    """The `Evaluator`."""

    evaluate = staticmethod(expressions.evaluate)
    execute = staticmethod(statements.execute_block)
    assign = staticmethod(assignment.assign)
    call = staticmethod(calls.call)
    attribute = staticmethod(attributes.get)
    item = staticmethod(subscripts.get)
    global_of = staticmethod(modules.global_of)
    module_member = staticmethod(members.member_of)
    import_module = staticmethod(imports.import_module)
    class_member = staticmethod(definitions.class_member)
    source_of = staticmethod(members.behind_external)
    check_field = staticmethod(contracts.check_field)


PYTHON: Evaluator = Python()
