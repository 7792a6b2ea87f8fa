"""The shell of a report: one self-contained page, for a phone, a desk and a printer."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from faultcl_lib.errors import FaultclError
from faultcl_lib.outputs import SEAL, OutputFile

_STYLE = """
body { font: 1rem/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 62rem; margin: 1.5rem auto; padding: 0 .8rem; overflow-wrap: anywhere }
h1 { margin-bottom: .3rem } h2 { margin-top: 2rem } h3 { margin: 0 0 .3rem; font-size: 1.05rem }
h1, h2, h3 { break-after: avoid } p { margin: .4rem 0 } a { color: #005a8c }
.lead { font-size: 1.25rem } .aside, figcaption { color: #555; font-size: .9rem }
.tag { font-weight: 600; padding: 0 .35rem; border-radius: .2rem; background: #e3f1ea;
  display: inline-block; margin: .1rem 0 }
.tag.alarm { background: #fbe0cf }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
td, th { padding: .35rem .5rem; border-bottom: 1px solid #ccc; text-align: left;
  vertical-align: top }
section { border-top: 2px solid #999; padding: .7rem 0 1rem }
section, tr, figure { break-inside: avoid }
.figures { display: grid; gap: .5rem 1.5rem; grid-template-columns: 1fr 1fr }
figure { margin: .4rem 0 } img { width: 100%; max-width: 560px }
@media screen and (max-width: 40rem) {
  .figures { grid-template-columns: 1fr }
  thead, td:empty { display: none } table, tbody, tr, td { display: block }
  tr { border-bottom: 1px solid #ccc; padding: .45rem 0 } td { border: 0; padding: .05rem 0 }
  td + td::before { content: attr(data-name) ": "; color: #555 }
}
@media print {
  html { font-size: 9pt }
  body { margin: 0; max-width: none; print-color-adjust: exact }
  a { color: inherit; text-decoration: none }
}
"""


class Html(str):
    """Markup that is safe already. Any other text is escaped when it is put on the page."""


def safe(text: object) -> Html:
    return text if isinstance(text, Html) else Html(escape("" if text is None else str(text)))


def element(name: str, *parts: object, **attributes: str) -> Html:
    """An element around escaped parts. ``kind`` stands for the attribute ``class``.

    >>> element("p", "a < b", kind="aside")
    '<p class="aside">a &lt; b</p>'
    """
    names = {"kind": "class", "data_name": "data-name"}
    pairs = "".join(f' {names.get(key, key)}="{escape(v)}"' for key, v in attributes.items())
    return Html(f"<{name}{pairs}>{''.join(map(safe, parts))}</{name}>")


def tag(label: str, alarm: bool) -> Html:
    """A label on a coloured ground. An alarm has a mark too, for print and the colour-blind."""
    return element("span", f"▲ {label}" if alarm else label, kind="tag alarm" if alarm else "tag")


def table(rows: Sequence[Mapping[str, object]], widths: Mapping[str, int]) -> Html:
    """The columns named in ``widths``, in those proportions. On a phone, a row is a small card."""
    shown = {name: w for name, w in widths.items() if any(row.get(name) for row in rows)}
    total = sum(shown.values())
    head = [element("th", name, style=f"width:{100 * w / total:.0f}%") for name, w in shown.items()]
    body = [
        element("tr", *(element("td", row.get(name), data_name=name) for name in shown))
        for row in rows
    ]
    return element("table", element("thead", element("tr", *head)), element("tbody", *body))


def page(title: str, parts: Iterable[Html]) -> str:
    """The whole page, for `report_file` to write."""
    return (
        f'<!doctype html>\n<!-- {SEAL} -->\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n"
        + "\n".join(map(safe, parts))
        + "\n</html>\n"
    )


def _is_unsealed_report(text: str) -> bool:
    """Reports of the first release had no seal."""
    marks = ("<title>Diagnosis</title>", "<p><i>confidence</i> is the share of windows")
    return text.startswith("<!doctype html>\n") and all(mark in text for mark in marks)


def report_file(path: Path, title: str) -> OutputFile:
    """Where a report will go. Call it before the work: any other file there is refused."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise FaultclError(f"The report is a web page: end its name in .html, not {path}.")
    return OutputFile(path, f"{title.lower()} report", _is_unsealed_report)
