"""Laboratory tests, imaging and procedures."""

LABS = """
cbc = complete blood count, full blood count, fbc, hemogram, blood count, cbcd; bmp = basic metabolic, chem 7, chem7
cmp = comprehensive metabolic, complete metabolic, chem 14; metabolic_panel = chemistry, chem
electrolyte = lyte, u e, urea electrolyte; renal_function = kidney function, renal panel, rfp, renal profile
lft = liver function, hepatic function, hepatic panel, liver panel, liver enzyme, liver test, liver chemistry
lft = transaminase, liver profile; lipid = flp; cholesterol; ldl = low density lipoprotein; hdl; triglyceride
a1c = hba1c, hemoglobin a1c, hgba1c, hgb a1c, hb a1c, glycated hemoglobin, glycosylated hemoglobin, glycohemoglobin
hemoglobin = hgb, hb; hematocrit = hct; hemoglobin hematocrit = h h; platelet = plt; wbc = leukocyte, white count
neutrophil = anc; eosinophil; reticulocyte = retic; haptoglobin; ldh = lactate dehydrogenase; coombs = dat, antiglobulin
tsh = thyrotropin, thyroid stimulating hormone; t4 = ft4; t3 = ft3, triiodothyronine; thyroglobulin
tft = thyroid function, thyroid panel, thyroid study, thyroid lab; tpo = thyroperoxidase, thyroid peroxidase
trab = tsi, thyrotropin receptor, tsh receptor, thyroid stimulating immunoglobulin
pth = parathyrin, parathyroid hormone; acth = corticotropin, adrenocorticotropic hormone; cortisol; aldosterone; renin
metanephrine; prolactin; dhea = dheas; fsh = follitropin, follicle stimulating hormone
lh = lutropin, luteinizing hormone; shbg = sex hormone binding globulin
amh = anti mullerian hormone, mullerian inhibiting substance; igf = igf1, insulin like growth factor; c_peptide
hcg = bhcg, beta hcg, choriogonadotropin, chorionic gonadotropin, pregnancy test, upt; hydroxyprogesterone = ohp
ogtt = gtt, gct, glucose tolerance, glucose challenge, glucola; creatinine = cr, creat, scr; bun = urea nitrogen, urea
gfr = egfr, glomerular filtration; cystatin; urate = uric acid; osmolality = osm, osmolarity; ammonia
lactate = lactic acid; ketone = bhb, hydroxybutyrate; lipase; amylase; bilirubin = bili, tsb, tcb
alt = alanine aminotransferase, sgpt; ast = aspartate aminotransferase, sgot; alp = alk phos, alkaline phosphatase
ggt = gamma glutamyl transferase; troponin = trop, hstnt, hstni, tni; bnp = probnp, nt probnp, natriuretic peptide
ck = cpk, creatine kinase; aldolase; d_dimer = ddimer, dimer
inr = prothrombin time, protime, pt inr, international normalized ratio; fibrinogen
ptt = aptt, partial thromboplastin time; coagulation = coag; xa = anti xa; teg = thromboelastogram, rotem
esr = sed rate, sedimentation rate, erythrocyte sedimentation; crp = hscrp, c reactive protein; procalcitonin
inflammatory_marker; ferritin; tibc = iron binding capacity; transferrin = tsat, iron saturation; ceruloplasmin
iron_study = iron panel, iron profile; mma = methylmalonic acid, methylmalonate; homocysteine; tryptase; calprotectin
spep = protein electrophoresis, upep; immunofixation; light_chain = flc, sflc, kappa; g6pd = glucose 6 phosphate
ana = antinuclear, anti nuclear, nuclear ab; dsdna = double stranded dna, dna double strand; rf = rheumatoid factor
anca = antineutrophil cytoplasmic, neutrophil cytoplasmic; ccp = acpa, cyclic citrullinated peptide; complement = c3, c4
ttg = transglutaminase, celiac; tpmt = thiopurine methyltransferase; hla; aat = a1at, antitrypsin; lipoprotein = lp a
psa = prostate specific; afp = fetoprotein; cea = carcinoembryonic; ca125 = ca 125, cancer ag 125, cancer antigen 125
ca199 = ca 19 9, ca19 9, cancer ag 19 9, cancer antigen 19 9; abg = arterial blood gas, arterial gas
blood_gas = gas panel; vbg = venous blood gas, venous gas
urinalysis = ua, urine analysis, urine dip, urine dipstick, urine microscopy
uacr = acr, microalbumin, albumin creatinine, albumin to creatinine
upcr = upc, protein creatinine, protein to creatinine
drug_screen = uds, utox, toxicology, tox, drug of abuse, drug test; ethanol = etoh, alcohol level; lead
type_screen = type and screen, t s, blood type, abo, group and save, crossmatch, cross match, type and cross, type cross
hiv = human immunodeficiency virus; syphilis = rpr, vdrl, treponema, treponemal, reagin; chlamydia; trichomonas
gonorrhea = gc, gonorrheae; hepatitis_a = hep a, hav; hepatitis_c = hep c, hcv; cmv = cytomegalovirus
ebv = epstein barr; hepatitis_b = hep b, hbv, hbsag, hbs, hbc, hepb; hsv = herpes simplex
hpv = papillomavirus, papilloma virus; bk; lyme = borrelia
igra = quantiferon, t spot, interferon gamma, tuberculosis, tb; ppd = tuberculin
afb = acid fast, mycobacterial, mycobacterium; covid = sars cov 2, sars, coronavirus; influenza = flu
rsv = respiratory syncytial; strep = streptococcus, streptococcal; strep = gbs; mrsa = methicillin resistant
difficile = c diff, cdiff; pylori = helicobacter, urea breath; legionella; monospot = heterophile; galactomannan
malaria; ova_parasite = ova and parasite, o p; cd4; rubella; varicella = vzv; tetanus = tetani; measles
zoster = shingles; pneumococcal = streptococcus pneumoniae; meningococcal; meningococcal_b; rabies; typhoid
hib = haemophilus influenzae; rotavirus; polio = ipv, poliovirus; yellow_fever; japanese_encephalitis; pertussis
stool_dna = cologuard, colorectal cancer dna
occult_blood = fobt, hemoglobin gastrointestinal, fecal immunochemical; pap = papanicolaou, cervical cytology
flow_cytometry; karyotype; microarray = cma; fragile_x = fmr1; giardia; bile_acid; malaria = plasmodium
adamts13 = von willebrand factor cleaving; aquaporin = aqp4, aquaporin 4; retinol = vitamin a
"""

STUDIES = """
ecg = ekg, 12 lead, twelve lead, electrocardiogram; eeg = electroencephalogram; emg = electromyogram
ncs = nerve conduction; holter = zio, event monitor, ambulatory ecg, patch monitor, cardiac monitor, rhythm monitor
stress_test = mpi, nuclear stress, exercise stress, stress myocardial, stress ecg, myocardial perfusion
pft = pulmonary function, lung function, spirometry; dlco = diffusing capacity, diffusion capacity
feno = exhaled nitric oxide; sleep_study = polysomnogram, psg, hsat, sleep apnea test, sleep test; mslt = sleep latency
abi = ankle brachial; dxa = dexa, bone density, bone mineral density, densitometry, absorptiometry
mammogram = mammo, mg breast, tomosynthesis
egd = ogd, esophagogastroduodenoscopy, upper endoscopy, gastroscopy, upper gi endoscopy; colonoscopy; sigmoidoscopy
ercp = retrograde cholangiopancreatogram; bronchoscopy = bronch; cystoscopy = cysto, cystourethroscopy
lumbar_puncture = lp, spinal tap; paracentesis; thoracentesis; arthrocentesis = joint aspiration
audiogram = audiometry, hearing test, audiology; oct = optical coherence tomogram; visual_field = hvf, perimetry
elastogram = fibroscan; nst = nonstress, non stress; bpp = biophysical profile
pvr = post void residual, postvoid residual, bladder scan; urodynamic; manometry
swallow_study = mbs, vfss, barium swallow, videofluoroscopic, esophagram
cpap = bipap, apap machine, positive airway pressure; abpm = ambulatory blood pressure; cgm = continuous glucose monitor
picc = peripherally inserted central; telemetry = tele, cardiac monitoring
neuro_check = neurological check, neurological assessment, neurologic check
rbc = prbc, red blood cell, red cell, packed cell, erythrocyte; ffp = fresh frozen plasma
dialysis = hemodialysis, hd, crrt; urinary_catheter = foley, indwelling catheter
incentive_spirometry; semen_analysis; phototherapy; abr = auditory brainstem
hysterosalpingogram = hsg; tympanometry = tympanogram; colposcopy = colpo
cac = calcium score, coronary calcium, coronary artery calcium
"""

# Nursing orders. These are also done, and advised, with no order.
CARE = """
nasogastric_tube = ng tube, ngt, nasogastric, ng decompression, dobhoff; fluid_restriction = restrict fluid
sitter = 1 1 observation, 1 1 sitter, one to one observation, one on one observation, constant observation
sitter = continuous observation
fall_precaution = fall risk precaution, fall prevention; seizure_precaution; aspiration_precaution; suicide_precaution
isolation = contact precaution, droplet precaution, airborne precaution, enteric precaution, contact plus precaution
scd = sequential compression, pneumatic compression; intake_output = intake and output, strict i o, in and out
"""

# Measured in blood, and also given as a drug. A dose or a word such as "level" tells which is meant.
ANALYTES = """
potassium = k; magnesium = mg, mag; sodium = na; calcium = ca; phosphate = phos, phosphorus, po4
iron = ferrous, ferric, fe; b12 = vitamin b12, vitamin b 12, b 12, cobalamin, cyanocobalamin, hydroxocobalamin, vit b12
folate = folic acid
vitamin_d = vit d, vitamin d3, vitamin d2, d2, d3, cholecalciferol, ergocalciferol, hydroxyvitamin d
vitamin_d = colecalciferol, calcidiol, hydroxyvitamin d3, hydroxyvitamin d2
thiamine = vitamin b1, thiamin; pyridoxine = vitamin b6; zinc; copper; glucose = blood sugar, dextrose; albumin
bicarbonate = bicarb, hco3; testosterone; estradiol; progesterone; immunoglobulin = ivig, immune globulin
t4 = thyroxine; salicylate
"""

# Two things that are done in different ones of these ways are different things.
METHODS = """
ct = computed tomogram, cat scan, hrct, ldct; ct angiogram = cta; ct angiogram chest = ctpa; ct angiogram heart = ccta
mri = mr, magnetic resonance; mri angiogram = mra; mri biliary = mrcp; mri heart = cmr; pet = positron emission tomogram
xray = x ray, xr, radiogram, plain film, roentgenogram, panorex; xray chest = cxr, chest film; xray abdomen = kub, axr
ultrasound = sonogram, ultrasonogram, u s, doppler, duplex, sono, pocus; ultrasound pelvis = tvus
ultrasound abdomen = ruqus; echo = echocardiogram, us heart; echo transthoracic = tte; echo transesophageal = tee
biopsy = bx, fna, fine needle aspiration; culture = cx; culture blood = bcx; culture urine = ucx; cytology
scintigram = nuclear medicine, bone scan, hida, spect
"""

# A panel holds its members, so an order for either bears out a claim of the other.
PANELS = {
    "cbc": "hemoglobin hematocrit platelet wbc neutrophil eosinophil",
    "bmp": "metabolic_panel electrolyte renal_function creatinine bun gfr potassium sodium calcium glucose bicarbonate",
    "cmp": "metabolic_panel electrolyte renal_function creatinine bun gfr potassium sodium calcium glucose bicarbonate "
    "lft alt ast alp bilirubin albumin",
    "metabolic_panel": "electrolyte renal_function creatinine potassium sodium",
    "renal_function": "electrolyte creatinine bun gfr potassium sodium phosphate calcium",
    "electrolyte": "potassium sodium bicarbonate creatinine",
    "lft": "alt ast alp bilirubin albumin ggt",
    "lipid": "cholesterol ldl hdl triglyceride",
    "tft": "tsh t4 t3",
    "iron_study": "iron ferritin tibc transferrin",
    "coagulation": "inr ptt fibrinogen",
    "inflammatory_marker": "esr crp",
    "blood_gas": "abg vbg",
    "pft": "dlco",
    "ogtt": "glucose",
    "gfr": "creatinine",
}

# A name with one of these is something that can be ordered, whatever else it holds.
HEADS = """
level = concentration; trough; panel = profile; test = testing; assay; screen = screening; study; scan; imaging
titer = titre; antibody = ab, serology, igg, igm, ige, iga, serologic; antigen = ag
pcr = naat, naa, rna, dna, viral load; swab; smear; stain; lab = labwork, bloodwork, blood work, blood test
workup = work up; ratio; count; genotype = genotyping; sequencing; referral = consult, consultation, evaluation, eval
angiogram = angio, arteriogram, catheterization, cath; transfusion = transfuse
vaccine = vaccination, immunization, booster, shot; brace; splint; boot; walker; wheelchair; crutch; stocking; catheter
"""

SPECIALTIES = """
cardiology = cardiologist, cards; electrophysiology = ep; nephrology = nephrologist; urology = urologist; neurosurgery
neurology = neuro, neurologist; gastroenterology = gi, gastroenterologist; hepatology
endocrinology = endocrine, endocrinologist; pulmonology = pulm, pulmonologist, pulmonary medicine, respiratory medicine
rheumatology = rheum, rheumatologist; dermatology = derm, dermatologist; oncology = onc, oncologist
hematology = heme, hematologist; infectious_disease = id consult, id referral, id clinic, consult id, consult to id
ophthalmology = ophtho, ophthalmologist, optometry, eye exam, retinal exam, eye clinic; podiatry = podiatrist
ent = otolaryngology, otorhinolaryngology, ear nose, otolaryngologist; orthopedic = t o, ortho, orthopedist
psychiatry = psychiatrist, psych, psychiatric; gynecology = gyn, obgyn, gynecologist; mfm = maternal fetal, perinatology
psychotherapy = psychology, psychologist, cbt, cognitive behavioral, behavioral health, counseling, mental health
physical_therapy = physiotherapy, physio, physical therapist, physiotherapist
occupational_therapy = ot, occupational therapist; speech_therapy = slp, speech, speech language
dietitian = dietician, nutrition, nutritionist, dietetic, mnt; palliative; hospice
social_work = social worker, sw, social service
genetic = geneticist; lactation; rehabilitation = rehab; home_health; interventional_radiology = ir; wound_care
allergist = allergy referral, allergy consult, allergy clinic, referral to allergy, pediatric allergy
pain_management = pain clinic, pain medicine; dentistry = dental, dentist
diabetes_education = dsmes, diabetes educator, diabetes self management; neuropsychology = neuropsychological
"""

# One clinic may go by any name in a row.
KINDRED_SPECIALTIES = (
    "cardiology electrophysiology",
    "gastroenterology hepatology",
    "hematology oncology",
    "psychiatry psychotherapy neuropsychology social_work",
    "neurology neurosurgery neuropsychology",
    "gynecology mfm lactation",
    "rehabilitation physical_therapy occupational_therapy speech_therapy",
    "rehabilitation cardiology",
    "rehabilitation pulmonology",
    "endocrinology diabetes_education dietitian",
    "palliative hospice pain_management",
    "orthopedic podiatry wound_care",
)

# What is measured at the bedside and recorded, rather than ordered.
MEASURES = """
blood_pressure = bp, systolic, diastolic; heart_rate = hr, pulse; temperature = temp; weight = wt; height = ht, length
respiratory_rate = rr, respiration; spo2 = oxygen saturation, o2 sat, sat, saturation, pulse oximetry, pulse ox, sao2
spo2 = oximetry
bmi = body mass index; pain; head_circumference; peak_flow = peak expiratory flow, pef; iop = intraocular pressure
phq = phq9, phq2, patient health questionnaire; gad = gad7; gcs = glasgow; moca = montreal cognitive; score
"""
