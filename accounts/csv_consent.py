"""Whether a column that has no use may say who wants mail.

People answer in any words, so an answer is known by its shape. A heading that these lists lack costs the operator a
question.
"""

import re
from collections import Counter
from collections.abc import Iterable

from accounts.csv_words import (
    STATUS_WORDS,
    is_empty,
    may_be_a_refusal,
    plain_answer,
    plain_name,
    status_word,
    yes_or_no,
)

# The stock columns of list servers' exports. Like the next two, these are whole headings.
_OF_LIST_SERVERS = re.compile(
    r".*(url|link|token|softbounces?|rate|rating|count|plan|tiers?)|(|uu|le|eu|.*(subscri.*|customer|user|gift))id|"
    r"(gmt|dst)off|(optin|confirm)(time|ip)|attributes|activesubscription|expiry|preferdigests|"
    r"premium|campaign|channel|devicetype|referredby|(subscription)?source(free|paid)?|activity|"
    r"(utm|acquisition|total|last(?!name)|firstpa|numemails).*|.*(7d|30d|6mo)|(cancel|expiration|paidupgrade)date|type|"
    r"comments|sections|bestseller|linksclicked|postviews|shares|subscriptionsgifted|revenue|stateprovince"
)
# A list of one's own may have a heading or two like those.
_STOCK_COLUMNS_OF_AN_EXPORT = 4
# Norway is "NO", and the rest say who pays.
_SAYS_NO_OF_OTHER_THINGS = re.compile(r"(subscriber)?country|cc|.+tier|premium|activesubscription|complimentaryplan")
_ABOUT_A_PERSON = re.compile(
    r"(whatis)?(your)?(home|work|job|research)?(notes?|comments?|remarks?|tags?|labels?|(full|middle|nick|user)?name|"
    r"initials|title|role|position|affiliation|institut(e|ion)?|organi[sz]ation|company|university|school|faculty|"
    r"department|dept|group|team|lab|field|office|room|building|supervisor|advis[oe]r|degree|year|age|gender|pronouns|"
    r"language|birthday|(tele)?phone(number)?|mobile|website|address|street|city|town|state|region|location|"
    r"zip|(zip|post|postal)code|no|nr|number|nom|nombre|nome|stadt|ort|ville|ciudad|abteilung)(name)?|"
    r".*\dlabel"
)
_ABOUT_MAIL = re.compile(
    r"subscri|opt(ed)?(in|out)|b(lock|lack)list|suppress|donot|bounce|consent|permission|"
    r"newsletter|digest|mailing|remov"
)
_DATE = re.compile(r"(\d{1,4}\.?([-./ ])(\d\d?|[^\W\d]{3,9})\2\d{1,4}|\w{3,9} \d\d?,? \d{4})([ t,]+\d.{0,24})?")
_NUMBER_OR_LINK = re.compile(r"[-+(]?\d[-\d\s.,:/()%x]*|https?://\S+")


def is_an_export(headings: Iterable[str]) -> bool:
    return sum(map(_is_stock, headings)) >= _STOCK_COLUMNS_OF_AN_EXPORT


def _is_stock(heading: str) -> bool:
    return bool(_OF_LIST_SERVERS.fullmatch(plain_name(heading))) and not _is_a_question(heading)


def _is_a_question(heading: str) -> bool:
    return len(heading.partition("(")[0].split()) > 3 or any(mark in heading for mark in "?？؟")


def may_be_consent(heading: str, cells: Counter[str], is_in_an_export: bool = False) -> bool:
    """`cells` counts the column's cells, the empty ones too."""
    name = plain_name(heading)
    is_stock = _is_stock(heading)
    answers: Counter[str] = Counter()
    for cell, count in cells.items():
        answers["" if is_empty(cell) else plain_answer(cell)] += count
    has_gaps = bool(answers.pop("", 0))
    if not answers or (is_stock and is_in_an_export) or _SAYS_NO_OF_OTHER_THINGS.fullmatch(name):
        return False
    if _ABOUT_A_PERSON.fullmatch(name):
        return says_so_in_known_words(answers) and (has_gaps or not all(map(yes_or_no, answers)))
    if says_so_in_known_words(answers):
        return True
    if any(may_be_a_refusal(cell) for cell in answers if not _NUMBER_OR_LINK.fullmatch(cell)):
        return True
    if is_stock and not has_gaps:
        return False
    # A date that only some people have is a tick.
    if dates := list(filter(_DATE.fullmatch, answers)):
        return has_gaps or len(dates) < len(answers)
    if _ABOUT_MAIL.search(name):
        return True
    # Survey tools number the answers.
    if all(map(_NUMBER_OR_LINK.fullmatch, answers)):
        are_codes = all(len(cell) == 1 for cell in answers) and max(answers.values()) > 1
        return (are_codes or answers.keys() <= {"-1", "0", "1", "2"}) and len(answers) + has_gaps > 1
    return _is_a_question(heading) or (len(answers) + has_gaps > 1 and _are_a_choice(answers))


def _are_a_choice(answers: Counter[str]) -> bool:
    """Whether a few answers make up most of the column. In a very short list, none has had the chance to repeat."""
    commonest = [count for _, count in answers.most_common(4)]
    return answers.total() <= 3 or (commonest[0] > 1 and 2 * sum(commonest) >= answers.total())


def says_so_in_known_words(answers: Counter[str]) -> bool:
    known = sum(count for cell, count in answers.items() if yes_or_no(cell) is not None and not cell.isdigit())
    words = set(map(status_word, answers))
    stops_mail = words & {"unsubscribed", "opted out", "bounced", "unconfirmed"}
    states = {STATUS_WORDS[word] for word in words if word}
    is_a_status = "active" in states and len(states) > 1
    return 2 * known >= answers.total() or answers.keys() == {"0"} or bool(stops_mail) or is_a_status
