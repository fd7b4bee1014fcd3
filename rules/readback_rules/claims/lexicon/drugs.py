"""What an outside vocabulary of drugs lacks: ward shorthand, fluids, vaccines, and some brands of combinations."""

DRUGS = """
potassium chloride = kcl, klor con, k dur, kdur; magnesium sulfate = mgso4
potassium phosphate = k phos, kphos, neutra phos; saline = ns, nacl, sodium chloride
lactated_ringer = lr, ringer lactate, ringer, hartmann; glucose = d5w, d10w, d10, d50, d50w, d5
aspirin = asa, acetylsalicylic acid; acetaminophen = paracetamol, apap; methotrexate = mtx; hydroxychloroquine = hcq
nitroglycerin = ntg, gtn, glyceryl trinitrate, nitro; epinephrine = adrenaline, epi
norepinephrine = noradrenaline, norepi; mycophenolate = mmf, mycophenolic acid; tacrolimus = tacro
vancomycin = vanc, vanco; heparin = ufh; acetylcysteine = nac; fluorouracil = 5 fu; tranexamic = txa
propylthiouracil = ptu; isoniazid = inh; desmopressin = ddavp; alteplase = tpa; tenecteplase = tnk
medroxyprogesterone = dmpa, depo provera; levothyroxine = synthroid, levoxyl, lt4, euthyrox, unithroid
vitamin_k = phytonadione, phytomenadione, vit k; polyethylene_glycol = peg, golytely, miralax, macrogol
senna = sennoside, senokot; valproate = valproic acid, divalproex, depakote; lithium; oxygen = o2; caffeine
nicotine = nrt; insulin; melatonin; insulin regular = humulin r, novolin r
insulin nph = nph, isophane, humulin n, novolin n; multivitamin = prenatal vitamin, pnv
amoxicillin clavulanate = augmentin, amox clav, co amoxiclav; clavulanate = clavulanic acid
cephalexin = keflex, cefalexin; piperacillin tazobactam = pip tazo, zosyn, tazocin
trimethoprim sulfamethoxazole = tmp smx, smx tmp, bactrim, septra, co trimoxazole
hydrocodone acetaminophen = norco, vicodin, lortab; oxycodone acetaminophen = percocet
carbidopa levodopa = sinemet, rytary; fluticasone umeclidinium vilanterol = trelegy
budesonide glycopyrrolate formoterol = breztri; fluticasone vilanterol = breo
fluticasone salmeterol = advair, wixela, seretide; umeclidinium vilanterol = anoro; tiotropium olodaterol = stiolto
emtricitabine tenofovir = truvada, descovy; atovaquone proguanil = malarone; artemether lumefantrine = coartem
etonogestrel = nexplanon; levonorgestrel = mirena, kyleena, liletta; polystyrene = kayexalate, sps
azithromycin = z pak, zpak; rho = rhogam, rhophylac, anti d, rh immune globulin, rhig
prothrombin_complex = kcentra, pcc; chlorhexidine = peridex; iron sucrose = venofer; iron carboxymaltose = injectafer
calcium carbonate = tums; fluoride = prevident; psyllium = metamucil
artificial_tear = carboxymethylcellulose, lubricant eye; botulinum = botox, onabotulinumtoxina
pancrelipase = creon, zenpep; vaccine tetanus = tdap, td, dtap, boostrix, adacel; vaccine measles = mmr
vaccine zoster = shingrix, rzv, shingles vaccine
vaccine pneumococcal = prevnar, pneumovax, pcv20, pcv13, pcv15, pcv21, ppsv23, pcv; vaccine hpv = gardasil
vaccine varicella = varivax; vaccine rotavirus = rotateq; vaccine hepatitis_a = havrix, vaqta
vaccine hepatitis_b = engerix, heplisav, recombivax; vaccine rsv = arexvy, abrysvo
vaccine influenza = fluzone, fluad, flublok; vaccine covid = comirnaty, spikevax; vaccine tetanus = pediarix, pentacel
ursodiol = ursodeoxycholic acid, udca
micafungin = mycamine; calcitonin = miacalcin; bismuth metronidazole tetracycline = pylera
vaccine meningococcal = menacwy, menveo; vaccine meningococcal_b = menb, bexsero, trumenba
acyclovir = aciclovir; valacyclovir = valaciclovir
mesalamine = mesalazine; beclomethasone = beclometasone; penicillin = phenoxymethylpenicillin, benzylpenicillin
dexmedetomidine = precedex; vasopressin = vasostrict; cyclosporine = ciclosporin, restasis; atropine; droperidol
scopolamine = hyoscine; docusate = colace; doxylamine pyridoxine = diclegis, bonjesta; pegfilgrastim = neulasta
sevelamer = renvela, renagel; isosorbide = imdur; oxycodone = roxicodone; cisatracurium = nimbex; epinephrine = auvi q
moxifloxacin = vigamox; sitagliptin metformin = janumet; losartan hydrochlorothiazide = hyzaar; doxycycline = doxy
azithromycin = azithro; amiodarone = amio; diltiazem = dilt; atorvastatin = atorva; clindamycin = clinda
phenobarbital = phenobarb; buprenorphine = bupe; hbig = hepatitis b immune globulin, hepatitis b immunoglobulin
tretinoin = retin a; morphine = ms contin, kadian, roxanol; nirsevimab = beyfortus; hydrochlorothiazide = hctz
"""

# Combinations that are not called by one of their parts.
COMBINATIONS = """
amoxicillin clavulanate; ampicillin sulbactam; oxycodone acetaminophen; hydrocodone acetaminophen; sacubitril valsartan
lisinopril hydrochlorothiazide; losartan hydrochlorothiazide; valsartan hydrochlorothiazide; budesonide formoterol
triamterene hydrochlorothiazide; fluticasone salmeterol; fluticasone vilanterol; ipratropium albuterol
sitagliptin metformin; empagliflozin metformin; buprenorphine naloxone
"""

# A claim that names only a class is borne out by any drug that nothing else explains.
CLASSES = """
antibiotic = abx, antimicrobial; antiviral; antifungal; antiemetic; analgesic = analgesia, pain medication; opioid
nsaid; steroid = corticosteroid, glucocorticoid; statin; anticoagulant = anticoagulation, doac, blood thinner, lmwh
antiplatelet; diuretic = water pill; beta_blocker; ace_inhibitor = acei; arb; ppi = proton pump inhibitor; ssri; snri
antidepressant; antipsychotic; antihistamine; laxative = bowel regimen, stool softener; bronchodilator; inhaler
fluid = ivf, crystalloid; sglt2; glp1 = glp 1; contraceptive = ocp, coc, birth control; benzodiazepine
vasopressor = pressor; bisphosphonate; triptan; chemotherapy = chemo; medication = med, medicine, drug
replacement = repletion, supplement, supplementation; prophylaxis; antihypertensive
"""

# Beside another drug's name, these are its salt.
SALTS = """
sodium potassium calcium magnesium chloride sulfate phosphate hydrochloride hcl hydrobromide acetate citrate maleate
mesylate besylate fumarate bromide propionate dipropionate furoate acetonide hyclate monohydrate macrocrystal oxalate
bitartrate disoproxil mofetil axetil proxetil etexilate medoxomil valerate cypionate acid human recombinant disodium
"""

# The endings of international nonproprietary names, so that a drug of next year is known as one.
STEMS = """
mab nib cept pril sartan olol dipine statin azole cillin mycin micin cycline floxacin vir parin xaban gatran gliflozin
gliptin glutide tide prazole tidine setron triptan gepant azepam azolam oxetine pramine apine idone caine sone olone
onide lukast terol tropium dronate semide thiazide platin taxel rubicin ciclib parib lisib zomib lutamide penem fungin
prost afil osin coxib profen
"""
