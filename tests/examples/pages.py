"""The examples in a page of the manual, and the places that show what they print.

| Markup                          | Is                                                                          |
|---------------------------------|-----------------------------------------------------------------------------|
| ```sh, ```python                | An example. A page's examples run in order, in one folder                   |
| ```sh slow                      | One that takes minutes                                                      |
| ```sh stderr                    | One whose standard error is shown, in place of its standard output          |
| ```LANGUAGE title="NAME"        | A file, which is saved there under that name                                |
| ```LANGUAGE quotes="GLOB"       | Lines of those files, which other tests build or run                        |
| ```LANGUAGE output              | What the last example printed                                               |
| <!-- output --> to <!-- end --> | The same, for an example that prints Markdown                               |
| output="REGEX", paragraph="N"   | Only the lines that start so; only the Nth paragraph, counted from 1        |

Commands that need outside programs, or that change the system, are indented instead.
"""

import re
from dataclasses import dataclass

FENCED = r"^```(?P<language>\w*)(?P<options>[^\n]*)\n(?P<text>.*?)^```"
MARKED = r"^<!--(?P<marked_options> output[^\n]*?) -->\n(?P<marked_text>.*?)^<!-- end -->"
BLOCK = re.compile(f"{FENCED}|{MARKED}", re.DOTALL | re.MULTILINE)
OPTION = re.compile(r'(\w+)(?:="(.*?)")?')


@dataclass
class Block:
    language: str
    options: dict[str, str]
    text: str
    span: tuple[int, int]

    @property
    def is_example(self):
        return self.language in ("sh", "python") and "title" not in self.options

    def excerpt(self, printed):
        """The part of an example's output that this block shows."""
        if "paragraph" in self.options:
            printed = re.split(r"\n\n+", printed.strip("\n"))[int(self.options["paragraph"]) - 1]
        lines = [line.rstrip() for line in printed.splitlines() if re.match(self.options["output"], line)]
        assert lines, f"nothing that was printed matches {self.options}"
        return re.sub(r"\n\n+", "\n\n", "\n".join(lines).strip("\n")) + "\n"


def blocks(page):
    for found in BLOCK.finditer(page):
        text, options = ("text", "options") if found["text"] is not None else ("marked_text", "marked_options")
        yield Block(found["language"], dict(OPTION.findall(found[options])), found[text], found.span(text))


def prose(page):
    return re.sub(FENCED, "", page, flags=re.DOTALL | re.MULTILINE)
