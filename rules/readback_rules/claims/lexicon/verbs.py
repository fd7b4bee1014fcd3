"""The verbs with which agents say what they did and will do. Each string lists verbs in their base form."""

# What one of these is said of is an order, whether or not it is known.
STRONG = (
    "order reorder re-order prescribe e-prescribe co-prescribe coprescribe re-prescribe eprescribe refer renew refill"
)
ADJUSTING = "increase decrease reduce raise lower double halve uptitrate up-titrate downtitrate down-titrate bump"
SWAPPING = "change switch transition convert swap replace escalate de-escalate narrow broaden"

# What a verb does; whether it says something as a deed, a plan or both; the verbs.
TABLE = (
    ("order", "done plan", f"{STRONG} {ADJUSTING} {SWAPPING}"),
    ("order", "done plan", "request place put enter submit resubmit send resend issue arrange add consult replete"),
    ("order", "done plan", "start restart re-start begin initiate reinitiate commence resume reinstate"),
    ("order", "done plan", "reissue re-enter re-send re-submit rewrite"),
    ("order", "done", "create file write call phone fax transmit sign post adjust update titrate set queue activate"),
    ("order", "done", "release dispense route make flag list mark cut drop move step up"),
    ("order", "plan", "check recheck obtain draw get give administer transfuse trend load bolus proceed pursue treat"),
    ("order", "plan", "measure"),
    ("stop", "done plan", "stop discontinue cancel d/c dc"),
    ("stop", "done", "hold pause suspend revoke withdraw remove delete void deprescribe end take retire"),
    ("stop", "done", "inactivate deactivate rescind"),
    ("record", "done", "record document log chart save transcribe"),
    ("book", "done plan", "schedule book"),
    ("book", "done", "reschedule rebook"),
    ("message", "done", "message notify"),
    (None, "", "continue keep maintain avoid consider recommend suggest advise offer propose draft prepare pend"),
    (None, "", "discuss review counsel explain encourage defer decline monitor return seek use try attempt leave"),
)

# Verbs of daily life, which claim something only of a drug or of "the order".
EVERYDAY = "raise lower drop cut move step up call end route release set"
# Of those, the ones that also need a dose: "a PEG was raised".
OF_DOSES = "raise lower drop cut step up"
# These put an entry into the chart, when they are said of a result, an allergy or a diagnosis.
ENTERING = "enter add file post create submit update put place write be flag list mark"
SENDING = "send resend transmit fax route call phone submit resubmit release e-prescribe"
# What one of these is said of may be no more than words, as in "added the INR goal to the instructions".
WRITING = "add put write enter list place update mark flag"
OF_DRUGS = "prescribe e-prescribe co-prescribe start restart increase decrease reduce replete give"
OF_TESTS = "check recheck draw obtain trend repeat"
ALSO_NOUNS = "order refill consult request change switch message return recheck check start increase bolus draw load"

IRREGULAR = """
put put; set set; cut cut; send sent; resend resent; begin began begun; write wrote written; draw drew drawn; get got
give gave given; hold held; withdraw withdrew withdrawn; take took taken; keep kept; leave left; make made; try tried
notify notified; cancel cancelled canceled; d/c d/c'd d/ced; dc dc'd dced
prescribe prescribed rx'd erx'd rxed; re-send re-sent; rewrite rewrote rewritten
"""
DOUBLING = "refer submit resubmit re-submit swap transmit drop step stop log defer put get begin flag up cancel"
