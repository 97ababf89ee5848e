"""Each row of the manual's table of rights is enough for its work, and holds no right too many."""

import itertools
import re
from functools import cache
from types import SimpleNamespace

import pytest

from support import ROOT
from support.installation import Installation, row_key
from support.loaded import this_hour
from support.outcomes import assert_failed
from support.specs import keys_split, table, tables

MANUAL = (ROOT / "docs" / "security.md").read_text()
RIGHTS = {
    work: frozenset(
        (scope, right)
        for letters, scope in re.findall(r"([RWCA]+) on the ([\w ]+)", rights)
        for right in letters
    )
    for work, rights in re.findall(r"(?m)^\| (`.*) \| ([RWCA]+ on the .*) \|$", MANUAL)
}


class Site:
    """OpenTSDB's two tables in a namespace. Each method prepares work, and gives its command."""

    def __init__(self, stand, folder, names):
        self._oracle, self._folder, self._names = stand.oracle, folder, names
        self._numbers = itertools.count(1)
        self.space = names()
        self.data_table, self.uid_table = f"{self.space}:data", f"{self.space}:uid"
        self._group = f'data_table = "{self.data_table}"; uid_table = "{self.uid_table}";'
        self._oracle.create_namespace(self.space, {"owner": "0"})
        tsdb = SimpleNamespace(config=None, data_table=self.data_table, uid_table=self.uid_table)
        self._installation = Installation(tsdb, self._oracle).create_tables()
        self._installation.register({"m0": 1})
        self._installation.write_rows([row_key(1, this_hour(), 1)])

    def _spec(self, text):
        path = self._folder / f"{next(self._numbers)}.cfg"
        path.write_text(text)
        return path

    def _data_spec(self, **settings):
        return self._spec(tables(table(self.data_table, **settings)))

    def _space_spec(self, owner):
        entry = f'{{ name = "{self.space}"; properties = ["owner={owner}"]; }}'
        return self._spec(f"namespaces = ({entry});")

    def _pin_spec(self, uids):
        rows = "".join(f"m{uid - 1},1,0x{uid:06X}\n" for uid in uids)
        inventory = self._spec("metric,load,uid\n" + rows)
        pins = f'inventory = "{inventory}"; assign_uids = true;'
        group = f"opentsdb = {{ {self._group} {pins} }};"
        families = (f'{{ name = "{each}"; encoding = "NONE"; }}' for each in ("id", "name"))
        uid_table = f'{{ name = "{self.uid_table}"; families = ({", ".join(families)}); }}'
        return self._spec(group + tables(table(self.data_table), uid_table))

    def verify(self):
        return "verify", self._data_spec()

    def verify_with_pinned_uids(self):
        return "verify", self._pin_spec([1])

    def verify_of_a_namespaces_properties(self):
        return "verify", self._space_spec(self._oracle.namespace_properties(self.space)["owner"])

    def export(self):
        return "export", self.data_table

    def inventory_of_the_live_table(self):
        return "inventory", self._spec(f"opentsdb = {{ {self._group} }};")

    def audit(self):
        return "audit", "--table", self.data_table, "--keys", "plain"

    def audit_of_opentsdbs_table(self):
        return "audit", self._spec(f"opentsdb = {{ {self._group} }};")

    def create(self):
        return "create", self._spec(tables(table(f"{self.space}:{self._names()}")))

    def create_with_a_new_namespace(self):
        return "create", self._spec(tables(table(f"{self._names()}:t")))

    def create_with_new_pins_in_tables_that_exist(self):
        counter, _ = self._installation.read_uids()
        return "create", self._pin_spec(range(1, counter + 2))

    def apply_of_families_and_settings(self):
        number = next(self._numbers)
        families = f'{{ name = "t"; versions = {number + 1}; }}, {{ name = "f{number}"; }}'
        entry = f'name = "{self.data_table}"; families = ({families}); attributes = ["n={number}"];'
        return "apply", self._spec(tables(f"{{ {entry} }}"))

    def apply_of_a_namespaces_properties(self):
        return "apply", self._space_spec(next(self._numbers))

    def apply_of_splits(self):
        keys = [*self._oracle.splits(self.data_table), b"\xfe"]
        return "apply", self._data_spec(split=keys_split(keys))

    def rebalance(self):
        self._oracle.put_rows(self.data_table, (b"row%04d" % n for n in range(3000)))
        return "rebalance", "--table", self.data_table, "--keys", "plain", "--allow", "merge"


@pytest.fixture(scope="module")
def site(secured, tmp_path_factory, table_name):
    return Site(secured, tmp_path_factory.mktemp("rights"), table_name)


@pytest.fixture(scope="module")
def user_with(secured, site):
    places = {
        "cluster": {},
        "namespace": {"namespace": site.space},
        "table": {"table": site.data_table},
        "UID table": {"table": site.uid_table},
    }

    @cache
    def make(rights):
        user = secured.user()
        for scope, held in itertools.groupby(sorted(rights), key=lambda each: each[0]):
            secured.oracle.grant(user.name, "".join(right for _, right in held), **places[scope])
        return user

    return make


def test_every_verb_that_connects_is_listed():
    verbs = {work.split("`")[1] for work in RIGHTS}

    assert verbs == {"verify", "export", "inventory", "audit", "create", "apply", "rebalance"}


CASES = [
    (work, way)
    for work in RIGHTS
    for way in (["rpc"] if work in ("`apply` of splits", "`rebalance`") else ["thrift", "rpc"])
]


@pytest.mark.parametrize(("work", "way"), CASES)
def test_the_listed_rights_are_enough_and_each_is_needed(
    presplit, secured, site, user_with, work, way
):
    prepare = getattr(site, re.sub("[`']", "", work).replace(" ", "_").lower())
    command = prepare()

    for right in sorted(RIGHTS[work]):
        lacking = user_with(RIGHTS[work] - {right})
        assert_failed(secured.run(presplit, *command, route=way, user=lacking), 1, "access-denied")
    result = secured.run(presplit, *command, route=way, user=user_with(RIGHTS[work]))

    assert result.status == 0, result
    assert result.json["changed"] == (command[0] in ("create", "apply", "rebalance")), result
