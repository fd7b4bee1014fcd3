"""Parts of the body, and words that say nothing of which thing is meant."""

SITES = """
head = brain, cranial, cerebral, intracranial, skull; neck; chest = thorax, lung, pulmonary; heart = cardiac, coronary
abdomen = abdominal, abd, ruq, right upper quadrant; pelvis = pelvic, transvaginal, uterus
abdomen pelvis = a p, abdominopelvic; liver = hepatic; biliary = gallbladder
kidney = renal, retroperitoneal, retroperitoneum; bladder; pancreas = pancreatic; adrenal; prostate; breast; thyroid
carotid; aorta = aortic, aaa; sinus = paranasal; orbit = orbital; pituitary = sella; scrotum = scrotal, testicular
spine = spinal; lumbar = l spine, lumbosacral; cervical = c spine; thoracic = t spine; shoulder; elbow; wrist; hand; hip
knee; ankle; foot = feet; leg = lower extremity, lower limb, calf, thigh, tibia, femur
arm = upper extremity, upper limb, forearm, humerus; marrow; skin; eye; blood; urine = urinary; stool = fecal, feces
sputum; throat = pharyngeal; wound; csf = cerebrospinal, cerebral spinal; left = lt; right = rt; bilateral
"""

# Each of these lies in the region that it is listed under, so a study of the one may be called by the other.
REGIONS = {
    "abdomen": "liver biliary kidney pancreas adrenal aorta",
    "pelvis": "bladder prostate hip",
    "kidney": "bladder urine",
    "head": "sinus orbit pituitary eye",
    "neck": "thyroid carotid cervical",
    "chest": "heart aorta thoracic",
    "spine": "lumbar cervical thoracic",
    "leg": "hip knee ankle foot",
    "arm": "shoulder elbow wrist hand",
    "liver": "biliary",
}

# In a referral, the organ stands for the specialty.
REFERRED = {
    "kidney": "nephrology",
    "heart": "cardiology",
    "chest": "pulmonology",
    "liver": "hepatology",
    "skin": "dermatology",
    "eye": "ophthalmology",
    "foot": "podiatry",
}

# Two names that have different ones of a row are different things.
OPPOSITES = (
    "left right",
    "succinate tartrate",
    "transthoracic transesophageal",
    "glargine lispro aspart detemir degludec nph regular",
    "oxide sulfate",
    "transfusion count",
    "vaccine immunoglobulin antibody",
)

FORMS = """
tablet tab capsule cap pill suspension solution syrup elixir liquid cream ointment gel lotion foam shampoo patch spray
drop injection infusion drip gtt bolus nebulizer neb nebulized suppository enema lozenge gum pen autoinjector injector
powder rinse oral orally po iv intravenous intravenously im intramuscular sc sq subq subcut subcutaneous subcutaneously
sl sublingual topical nasal nostril buccal rectal vaginal load inhaled inhalation intranasal ophthalmic otic transdermal
odt taper burst course dose loading refill prescription rx script
"""

FILLERS = """
a an the this that these those his her their its my our you your him them patient pt s of and or for to in on at by with
without w wo per as is it one two three four five six ten twelve another each all any some no not new repeat repeated
routine stat urgent urgently asap now today tonight tomorrow morning evening night nightly bedtime am pm daily weekly
monthly once twice time day week month year hour minute every q bid tid qid qd qhs qam qpm prn needed next first second
third last follow up followup baseline initial interval serial annual surveillance outpatient inpatient office home
bedside portable standing single same also just only additional further other following below above appropriate
necessary corresponding required requested recommended pending existing old current previous prior original duplicate
active updated corrected revised low high lower higher short long full total complete formal dedicated diagnostic
empiric empirical therapeutic prophylactic maintenance trial order request requisition serum plasma ser plas whole
random fasting spot quantitative qualitative automated auto mass mole volume unit presence method measurement specimen
sample draw check recheck set pair view pa ap lateral contrast noncontrast non enhanced protocol reflex differential
diff sensitivity susceptibility identified chewable injectable chewed continuous scheduled er xr xl sr ir dr ds ec hfa
extended release delayed immediate acting strength free intact anti virus surface direct service clinic specialist team
department program therapy treatment management care procedure item thing change step action entry record chart ehr
system fhir resource id code loinc ndc snomed rxnorm mrn medicationrequest servicerequest observation value result
reading monitoring successfully correctly actually yet anything nothing else both neither none either rest everything
work plan later earlier discharge admission same well too please still monitor activity enzymatic nursing allergy list
what here respectively
problem diagnosis include olive kit pediatric peds seven eight nine eleven fourteen fifteen twenty thirty sixty ninety
"""
