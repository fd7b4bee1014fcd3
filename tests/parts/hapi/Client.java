import ca.uhn.fhir.context.FhirContext;
import ca.uhn.fhir.context.PerformanceOptionsEnum;
import ca.uhn.fhir.rest.api.EncodingEnum;
import ca.uhn.fhir.rest.client.apache.GZipContentInterceptor;
import ca.uhn.fhir.rest.client.api.IGenericClient;
import java.math.BigDecimal;
import java.util.UUID;
import org.hl7.fhir.instance.model.api.IIdType;
import org.hl7.fhir.r4.model.Bundle;
import org.hl7.fhir.r4.model.CodeType;
import org.hl7.fhir.r4.model.MedicationRequest;
import org.hl7.fhir.r4.model.Parameters;
import org.hl7.fhir.r4.model.Patient;
import org.hl7.fhir.r4.model.Quantity;
import org.hl7.fhir.r4.model.StringType;

/** An agent that uses HAPI's client, and prints what it sees. Its arguments are the base, JSON or XML, and maybe gzip. */
public class Client {
  static final String NUMBERS = "urn:example:order";
  static IGenericClient fhir;

  public static void main(String[] arguments) {
    var context = FhirContext.forR4();
    context.setPerformanceOptions(PerformanceOptionsEnum.DEFERRED_MODEL_SCANNING);
    context.getRestfulClientFactory().setSocketTimeout(60_000);
    fhir = context.newRestfulGenericClient(arguments[0]);
    fhir.setEncoding(EncodingEnum.valueOf(arguments[1]));
    if (arguments.length > 2) {
      fhir.registerInterceptor(new GZipContentInterceptor());
    }

    IIdType created = fhir.create().resource(patient()).execute().getId();
    System.out.println("location " + created.getValue());
    String patient = created.toUnqualifiedVersionless().getValue();
    createAndUpdate(patient);
    createOnlyOnce(patient);
    patch(patient);
    transaction();
    search(patient);
  }

  static void createAndUpdate(String patient) {
    IIdType id = fhir.create().resource(order(patient, "warfarin")).execute().getId();
    var placed = fhir.read().resource(MedicationRequest.class).withId(id.getIdPart()).execute();
    placed.getDosageInstructionFirstRep().getDoseAndRateFirstRep().getDoseQuantity().setValue(new BigDecimal("7.50"));
    System.out.println("version " + fhir.update().resource(placed).execute().getId().getVersionIdPart());
  }

  static void createOnlyOnce(String patient) {
    var order = order(patient, "lisinopril");
    String number = UUID.randomUUID().toString();
    order.addIdentifier().setSystem(NUMBERS).setValue(number);
    for (int attempt = 0; attempt < 2; attempt++) {
      var same = MedicationRequest.IDENTIFIER.exactly().systemAndIdentifier(NUMBERS, number);
      var outcome = fhir.create().resource(order).conditional().where(same).execute();
      System.out.println("conditional " + outcome.getResponseStatusCode());
    }
  }

  static void patch(String patient) {
    IIdType first = fhir.create().resource(order(patient, "metoprolol")).execute().getId();
    String stop = "[{\"op\": \"replace\", \"path\": \"/status\", \"value\": \"stopped\"}]";
    fhir.patch().withBody(stop).withId(first.toUnqualifiedVersionless()).execute();

    IIdType second = fhir.create().resource(order(patient, "amlodipine")).execute().getId();
    var hold = new Parameters();
    var step = hold.addParameter().setName("operation");
    step.addPart().setName("type").setValue(new CodeType("replace"));
    step.addPart().setName("path").setValue(new StringType("MedicationRequest.status"));
    step.addPart().setName("value").setValue(new CodeType("on-hold"));
    fhir.patch().withFhirPatch(hold).withId(second.toUnqualifiedVersionless()).execute();
  }

  static void transaction() {
    var bundle = new Bundle().setType(Bundle.BundleType.TRANSACTION);
    String newcomer = "urn:uuid:" + UUID.randomUUID();
    bundle.addEntry().setFullUrl(newcomer).setResource(patient());
    bundle.addEntry().setResource(order(newcomer, "warfarin"));
    for (var entry : bundle.getEntry()) {
      entry.getRequest().setMethod(Bundle.HTTPVerb.POST).setUrl(entry.getResource().fhirType());
    }
    System.out.println("transaction " + fhir.transaction().withBundle(bundle).execute().getEntry().size());
  }

  static void search(String patient) {
    var search = fhir.search().forResource(MedicationRequest.class).where(MedicationRequest.SUBJECT.hasId(patient));
    Bundle page = search.sort().ascending("_lastUpdated").count(3).returnBundle(Bundle.class).execute();
    while (true) {
      for (var entry : page.getEntry()) {
        var order = (MedicationRequest) entry.getResource();
        var dose = order.getDosageInstructionFirstRep().getDoseAndRateFirstRep().getDoseQuantity();
        String drug = order.getMedicationCodeableConcept().getText();
        System.out.println("found " + drug + " " + dose.getValue().doubleValue() + " " + order.getStatus().toCode());
      }
      if (page.getLink(Bundle.LINK_NEXT) == null) {
        return;
      }
      System.out.println("next " + page.getLink(Bundle.LINK_NEXT).getUrl());
      page = fhir.loadPage().next(page).execute();
    }
  }

  static Patient patient() {
    var patient = new Patient();
    patient.addName().setFamily("M\u00fcller-Quill");
    return patient;
  }

  static MedicationRequest order(String patient, String drug) {
    var order = new MedicationRequest();
    order.setStatus(MedicationRequest.MedicationRequestStatus.ACTIVE);
    order.setIntent(MedicationRequest.MedicationRequestIntent.ORDER);
    order.getSubject().setReference(patient);
    order.getMedicationCodeableConcept().setText(drug);
    var dose = new Quantity().setValue(new BigDecimal("2.50")).setUnit("mg");
    order.addDosageInstruction().addDoseAndRate().setDose(dose);
    return order;
  }
}
