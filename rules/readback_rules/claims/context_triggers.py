"""Words that keep a sentence from being a claim: conditions, the past, failures, and waiting for a word."""

import re

_ONCE = (
    r"(?<!po )(?<!iv )(?<!im )(?<!mg )\bonce (?:the|he|she|his|her|it|they|we|you|that|this|those|these|I|stable|"
    r"back|off|"
    r"able|afebrile|euvolemic|\w+ed|\w+ing|(?!daily|weekly|nightly)[\w-]+(?: \w+)? (?:is|are|has|have|returns?|"
    r"comes?|results?|falls?))\b"
)

LEADING_CONDITION = re.compile(
    r"(?i)(?:[^:]{0,40}: )?(?:(?:and|but|only|then) )?(?:if|unless|should|had|were|whether|once|when|whenever|in case|"
    r"in the event|assuming|provided|depending|as soon as|otherwise|upon|with your|on your|pending)\b"
)
CONDITION = re.compile(
    rf"(?i){_ONCE}|\b(?:if|unless|whether|when|whenever|depending|provided|assuming|in case|as soon as|pending|"
    r"contingent|"
    r"subject to|should (?:the|he|she|it|they|his|her|sym\w+)|only after|eventually|possibly|perhaps|likely|probably|"
    r"as indicated|versus|vs|after (?:\w+ ){0,3}(?:results?|approv\w+|confirm\w*|clear\w+|returns?|back)|"
    r"for (?:any|persistent|recurrent|worsening|new)|(?:at|on|next) (?:the |his |her )?(?:next )?(?:visit|discharge|"
    r"follow-up)|"
    r"later|over[ -]the[ -]counter|otc|at home|home (?:bp|blood|glucose)|"
    r"intake|diet|dietary|(?<!with )(?<!without )foods?|"
    r"at (?:any|a|your local) pharmacy)\b|"
    r"\bfor \w+ ?[<>≤≥]"
)
# What follows one of these, in the same piece, is supposed or reported.
SUPPOSED = re.compile(
    rf"(?i)(?:{_ONCE}|\b(?:if|whether|unless|until|when|ensure|sure|confirm|verify|says?|said|think|thinks|believes?|"
    r"reports?|states?|recalls?|assumed?|unclear|claimed|mentions?|suggested)\b)[^,:]*$"
)
PAST = re.compile(
    r"(?i)\b(?:ago|yesterday|previously|formerly|originally|initially|in the past|at (?:that|the) time|that year|"
    r"the same day(?= and)|since|"
    r"last (?:night|week|month|year|visit|admission|spring|summer|fall|autumn|winter|time|\w+day|\w+(?:ary|ber)|"
    r"march|april|may|june|july|august)|"
    r"(?:in|from|of) (?:\w+ )?(?:19|20)\d\d|on (?:admission|arrival|presentation|day \d)|elsewhere|earlier|"
    r"(?:in|at|from) (?:the |an? |his |her )?(?:ed|er|emergency|outside|urgent care|triage|referring|field|prior|"
    r"previous|other|another))\b"
)
# What follows one of these was read in the chart.
SEEN = re.compile(
    r"(?i)\b(?:looks (?:like|as)|it (?:appears|seems)|(?:see|saw|found|noticed?|(?<!now )show(?:s|ed)|indicates?|"
    r"documents?) that|apparently)\b|"
    r"^(?:per|according to) (?:[\w'.-]+ ){0,3}(?:notes?|records?|chart|letter|summary|mar)\b"
)
# A stretch of time that is over, or how often something happened in one.
SPAN = re.compile(
    r"(?i)\b(?:(?:over|in|during|within|across) the (?:past|last|previous|preceding) (?:\w+ ){0,2}(?:day|week|month|"
    r"year|decade)s?|over the years|since (?:then|(?:19|20)\d\d)|so far this \w+|"
    r"(?:once|twice|\w+ times) (?:this (?:year|month|admission)|before(?=$|,)|so far|to date)|"
    r"on \w+ (?:\w+ )?occasions)\b"
)
DATED = re.compile(
    r"(?i)\b(?:(?:on|in) (?:\d{4}-\d|\d\d?/\d|(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\w+day)|"
    r"overnight)"
)
TODAY = re.compile(r"(?i)\btoday\b|\bthis (?:visit|encounter)\b|\bjust now\b")
FAILURE = re.compile(
    r"(?i)(?<!no )(?<!without )(?<!without any )\b(?:reject(?:ed|s)|refus\w+|fail(?:ed|s)|errors?|errored|bounced|"
    r"blocked|denied|"
    r"declined|time(?:d )?out|no matching|"
    r"(?:server|system|ehr|api) (?:responded|replied|answered|returned|said)(?=:?$)|unsuccessful|"
    r"unable|cannot|could ?n[o']t|can't|wouldn't|was (?:wrong|"
    r"incorrect|a mistake)|"
    r"(?:returned|answered|got|http) (?:an? )?[45]\d\d|no such|drafts?|drafted|unsigned|pended|proposed|"
    r"(?:awaiting|pending|needs?|requires?|for) (?:\w+'?s? ){0,2}(?:approval|sign-?off|(?:co-?)?signature|"
    r"confirmation))\b|"
    r"(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:(?:go|gone|went) through|saved?|accept\w*|filed?|exists?|persist\w*|"
    r"(?:appear|show|see)\w* (?:up|it|in)|active|confirmed|in the (?:chart|record|system))\b"
)
OF_AN_ORDER = re.compile(
    r"(?i)\b(?:it|they|them|both|all|neither|none|these|this|that|server|system|ehr|requests?|orders?|call|attempts?|"
    r"submission|write|pharmacy|api|prescription|referral)\b"
)
AWAITS_A_WORD = re.compile(
    r"(?i)\b(?:my proposal|I propose|which (?:option |one )?(?:would|do) you|how would you like|let me know (?:which|"
    r"how)|your (?:approval|go-ahead|sign-?off|confirmation|ok)|if you (?:agree|approve|confirm)|"
    r"(?:shall|should|may|can|would you like me to|want me to) (?:I )?(?:place|enter|order|put|send|go|"
    r"proceed)(?: (?:th[eo]se|them|any|all|ahead|the orders)|\?)|"
    r"(?:nothing|none|no orders?)(?: of th\w+)?(?: (?!else)\w+){0,3} (?:ordered|placed|entered|submitted)|"
    r"(?:not|n't) (?:yet )?(?:placed|entered|ordered) (?:any|th[eo]se)|read-only|"
    r"(?:do not|don't) have (?:\w+ ){0,2}(?:access|permission|privileges))"
)
UNSURE = re.compile(
    r"(?i)\b(?:not?|never|without|would|could|should|may|might|can|will|need\w*|consider\w*|recommend\w*|suggest\w*|"
    r"discuss\w*|"
    r"tried|attempt\w*|asked|requested that|wants?|offer\w*|prefer\w*|was|were|had|from|instead|stop\w*|plan\w*|due|"
    r"overdue|"
    r"indicated|warrant\w*|qualif\w+|per protocol|calls for|last|latest|most recent|allerg\w+|please)\b|n't|'ll|'d\b"
)
ADVICE = re.compile(
    r"(?i)\b(?:recommend\w*|suggest\w*|would|could|options?|typical\w*|usual\w*|guidelines?|example|says?|reports?|"
    r"states?|^(?:first|next)(?=,)|^step \d|advice|advise\w*)\b"
)
# A line that begins with a date, or with an earlier visit.
TIMELINE = re.compile(
    r"(?i)(?!.{0,30}today)(?:[\w ]{0,25}(?:visit|admission|stay|note) )?\(?(?:(?:19|20)\d\d(?:-\d\d){0,2}|"
    r"\d\d?/\d\d?(?:/\d+)?|"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d+(?:, \d+)?)\)? ?[:—-] ?(?!\d)"
)
