"""Dates as archives write them, each read as the span of days that it may mean."""

import calendar
import re
import time
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

CIRCA_YEARS = 10
MAX_DATE_LENGTH = 100
YEARS = range(1000, date.today().year + 2)


class Period(NamedTuple):
    """The first and last possible day. An open end is `date.min` or `date.max`."""

    earliest: date
    latest: date


class Dated:
    period: Period | None

    @property
    def date(self) -> date | None:
        """The day, if it is known exactly."""
        return self.period[0] if self.period and self.period[0] == self.period[1] else None


def cover(periods: Iterable[Period | None]) -> Period | None:
    known = [period for period in periods if period]
    return Period(min(p[0] for p in known), max(p[1] for p in known)) if known else None


def widen(period: Period, years: int = CIRCA_YEARS) -> Period:
    """What "circa" makes of a period."""
    first = max(period.earliest.year - years, date.min.year)
    last = min(period.latest.year + years, date.max.year)
    return Period(date(first, 1, 1), date(last, 12, 31))


_MONTH_NAMES = (
    "january januar janner janvier enero",
    "february februar fevrier febrero",
    "march marz maerz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre setiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_UNDATED = re.compile(
    r"\W*(n\W*[da]|[so]\W*[dfj]|undated|no date|none|null|nan|nat|(date )?unknown|living|present"
    r"|unbekannt|undatiert|ohne (datum|jahr)|sans date|inconnue?|sin fecha|desconocid[ao])\W*"
    r"|[0\W]*"
)
_CIRCA = re.compile(
    r"[?~%]|\b(c|ca|circa|about|abt|around|approx\w*|aprox\w*|est|probably|possibly|um|etwa|wohl"
    r"|gegen|vers|env|environ|hacia|h|cerca)(?![a-z])"
)
_BEFORE = re.compile(r"^(?:(?:before|bef|pre|by|until|vor|bis|avant|antes)\b|<|\.\.|-)")
_AFTER = re.compile(r"^(?:(?:after|aft|post|since|nach|seit|ab|apres|despues)\b|>)|(?:\.\.|-)$")
_CENTURY = re.compile(
    r"(?<!\d)(?:(\d\d)(?:th|st|\.|e|eme)[ -]?(?:century|cent\b\.?|jahrhundert|jh\b\.?|siecle)"
    r"|(?<![\d-])(\d\d)(?:xx|uu|--(?!\d)|00['’]?s\b))"
)
_DECADE = re.compile(
    r"(?<!\d)(\d{3})(?:0['’]?(?:s|er)\b|[xu]\b|-(?!\d))|(?<=annees )(\d{3})0|(?<=anos )(\d{3})0"
    r"|(?<=decada de )(\d{3})0"
)
_WINTER = re.compile(r"\b(?:winter|hiver|invierno)\D{1,4}(\d{4})$")
_FILLERS = re.compile(
    r"\b((mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|mo|di|mi|do|fr|sa|so|mittwoch"
    r"|(mon|diens|donners|frei|sams|sonn)tag|(lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
    r"|the|of|on|in|am|im|den|le|les|en|el|del?|jahre|annees|anos|decada"
    r"|early|mid|late|anfang|mitte|ende|debut|fin|spring|summer|autumn|fall|winter|fruhling"
    r"|fruhjahr|sommer|herbst|printemps|ete|automne|hiver|primavera|verano|otono|invierno"
    r"|between|from|zwischen|von|entre)\b|(?<=\d)(st|nd|rd|th|er|o)\b"
)
_TIME = re.compile(
    r"(?:t|\b)(?<![\d:]{2})\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?![\d:])"
    r"\s*(?:[ap]\.?m\b\.?)?\s*(?:z|utc|gmt|uhr|[ecmp][sd]t|ces?t|bst)?\s*(?:[+-]\d\d(?::?\d\d)?)?"
    r"|(?<=\d{8})t\d{6}z?"
)
_RANGE = re.compile(r"\s-\s|--|\.\.|\b(?:to|and|or|bis|und|oder|a|au|et|ou|y|al)\b")
_ISO_DAY = re.compile(r"\+?(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ]+\d\d:[\d:.Z+ -]*)?")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([/. -]) ?(\d\d?)\2 ?(\d{4})")
_YEAR = r"(?:18[3-9]|19\d|20\d)\d"
_IN_TITLE = re.compile(
    r"(?i)(?:(?<![a-z])(?:c|ca|circa|about|abt|um|vers|before|after)\.? ?)?(?<!\d)"
    rf"(?:{_YEAR}[01]\d[0-3]\d|(?:\d\d?[-.]\d\d?[-.])?(?P<year>{_YEAR})"
    r"(?:[-.]\d\d[-.]\d\d|-\d\d|'?s\b|er\b)?)(?!\d|\.\d| ?(?:x ?\d|dpi|px))"
)
_NOT_OF_THE_PHOTO = re.compile(
    r"(?i)(?<![a-z])(?:scan|gescannt|digiti[sz]|import|backup|img|dsc|pxl|whatsapp|screenshot)"
    r"|(?:(?<![^\W_])(?:b|d|born|died|geb|gest|no|nr)|[*†#])\.?[ _]?\d{4}"
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_period(text: str, day_first: bool | None = None) -> Period | None:
    """Read a date; None if it says that there is none, ValueError if it is not understood.

    With `day_first` unknown, the period of 01/02/1931 covers both readings.
    """
    if (iso := _ISO_DAY.fullmatch(text)) and int(iso[1]):
        return _period(*map(int, iso.groups()))
    if (numeric := _YEAR_LAST.fullmatch(text)) and int(numeric[4]):
        return _year_last(int(numeric[4]), int(numeric[1]), int(numeric[3]), "." in text, day_first)
    if len(text) > MAX_DATE_LENGTH:
        raise ValueError(text)
    text = unicodedata.normalize("NFKD", text.lower())
    text = re.sub("[\u0300-\u036f\\[\\]()]", "", re.sub("[\u2010-\u2015]", "-", text)).strip()
    if _UNDATED.fullmatch(text):
        return None
    text = _TIME.sub(" ", re.sub(r"^(\d{4}):(\d\d):(\d\d)", r"\1-\2-\3", text))
    text, circa = _CIRCA.subn(" ", text)
    text, before = _BEFORE.subn("", text.strip())
    text = _CENTURY.sub(_century_years, text)
    text = _WINTER.sub(lambda match: f"dec {int(match[1]) - 1} to mar {int(match[1]) + 1}", text)
    text = _DECADE.sub(lambda match: "{0}0 to {0}9".format("".join(match.groups(""))), text)
    text, after = _AFTER.subn("", text)
    period = _read_range(_FILLERS.sub(" ", text).strip(), day_first)
    earliest, latest = widen(period) if circa else period
    return Period(date.min if before else earliest, date.max if after else latest)


def find_period(title: str) -> Period | None:
    """The date in a file's or folder's name. A birth, a death or the day of scanning is none."""
    if _NOT_OF_THE_PHOTO.search(title):
        return None
    periods = []
    for match in _IN_TITLE.finditer(title.replace("_", " ")):
        for text in (match[0], match["year"] or ""):
            with suppress(ValueError):
                periods.append(read_period(text))
                break
    return cover(periods)


def find_day_order(texts: Iterable[str]) -> tuple[bool | None, str]:
    """Whether a column puts the day first; if it does not tell, also a date that needs it."""
    orders, doubtful = set(), ""
    for text in texts:
        if match := _YEAR_LAST.search(text):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second):
                orders.add(first > second)
            elif 0 < min(first, second) < max(first, second) <= 12 and match[2] != ".":
                doubtful = doubtful or text
    return (orders.pop(), "") if len(orders) == 1 else (None, doubtful)


def _century_years(match: re.Match[str]) -> str:
    """The 1900s may be a decade or a century, and are read as the wider."""
    hundreds = int(match[1]) - 1 if match[1] else int(match[2])
    return f"{hundreds}00 to {hundreds + 1}00"


def _read_range(text: str, day_first: bool | None) -> Period:
    if short := re.fullmatch(r"(\d\d)(\d\d) ?[-/] ?(\d\d)", text):
        century, start, end = short.groups()
        if end > start:  # 1914-18; but 1910-11 may also be November
            return Period(_period(int(century + start))[0], _period(int(century + end))[1])
    years = re.findall(r"(?<!\d)\d{4}(?!\d)", text)
    ends = _RANGE.split(text)
    if len(ends) == 1 and len(years) == 2:
        ends = re.split(r"[-/,;] ?(?=\d{4})" if text[:4].isdigit() else r"(?<=\d{4})\W", text)
    elif len(years) == 1 and (len(ends) > 1 or re.search(r"[a-z]", text)):
        # The two ends share a year, and perhaps a month: 24-26 May 1931, May to June 1931.
        months = [_MONTHS[word] for word in re.findall(r"[a-z]+", text) if word in _MONTHS]
        if months and (len(ends) > 1 or len(re.findall(r"\b\d\d?\b", text)) > 1 or months[1:]):
            first, last = (_period(int(years[0]), month) for month in (months[0], months[-1]))
            # December to January crosses into a year that is not written.
            return Period(first[0], last[1]) if first <= last else widen(last, 1)
    periods = [_read_single(end.strip(), day_first) for end in ends if re.search(r"\w", end)]
    if not (period := cover(periods)):
        raise ValueError(text)
    return period


def _read_single(text: str, day_first: bool | None) -> Period:
    if number := re.fullmatch(r"(\d{4,})(?:[.,]\d+)?", text):
        digits = number[1]
        if len(digits) == 5:
            return _period(*(_SPREADSHEET_EPOCH + timedelta(int(digits))).timetuple()[:3])
        if len(digits) in (10, 13):  # Unix seconds or milliseconds
            return _period(*time.gmtime(int(digits[:10]))[:3])
        if len(digits) in (8, 14):
            return _period(int(digits[:4]), int(digits[4:6]), int(digits[6:8]))
    tokens = re.findall(r"\d+|[^\W\d_]+", re.sub(r"\b(xx|uu)\b", "00", text))
    tokens = [token for token in tokens if token not in "年月日"]
    years = [token for token in tokens if len(token) == 4 and token.isdigit()]
    months = [_MONTHS[token] for token in tokens if token in _MONTHS]
    numbers = [int(token) for token in tokens if len(token) <= 2 and token.isdigit()]
    if len(years) != 1 or len(months + numbers) != len(tokens) - 1 or len(tokens) > 3:
        raise ValueError(text)
    year = int(years[0])
    if months or len(numbers) < 2 or tokens[0] == years[0]:
        return _period(year, *months, *numbers)
    return _year_last(year, numbers[0], numbers[1], "." in text, day_first)


def _year_last(year: int, first: int, second: int, dotted: bool, day_first: bool | None) -> Period:
    if max(first, second) > 12 or min(first, second) == 0:
        day_first = first > 12 or first == 0
    elif day_first is None and dotted:
        day_first = True
    if day_first is None:
        return Period(*sorted((_period(year, first, second)[0], _period(year, second, first)[0])))
    return _period(year, second, first) if day_first else _period(year, first, second)


def _period(year: int, month: int = 0, day: int = 0) -> Period:
    """IPTC and Wikidata write an unknown month or day as 00."""
    if year not in YEARS:
        raise ValueError(year)
    if not month:
        return Period(date(year, 1, 1), date(year, 12, 31))
    last = day or calendar.monthrange(year, month)[1]
    return Period(date(year, month, day or 1), date(year, month, last))
