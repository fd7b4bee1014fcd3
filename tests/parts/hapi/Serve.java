import ca.uhn.fhir.context.FhirContext;
import ca.uhn.fhir.context.support.IValidationSupport;
import ca.uhn.fhir.jpa.api.config.JpaStorageSettings;
import ca.uhn.fhir.jpa.api.dao.IFhirSystemDao;
import ca.uhn.fhir.jpa.config.dstu3.JpaDstu3Config;
import ca.uhn.fhir.jpa.config.r4.JpaR4Config;
import ca.uhn.fhir.jpa.config.r5.JpaR5Config;
import ca.uhn.fhir.jpa.provider.JpaCapabilityStatementProvider;
import ca.uhn.fhir.jpa.provider.JpaSystemProvider;
import ca.uhn.fhir.jpa.provider.dstu3.JpaConformanceProviderDstu3;
import ca.uhn.fhir.jpa.search.DatabaseBackedPagingProvider;
import ca.uhn.fhir.rest.api.EncodingEnum;
import ca.uhn.fhir.rest.server.RestfulServer;
import ca.uhn.fhir.rest.server.provider.ResourceProviderFactory;
import ca.uhn.fhir.rest.server.util.ISearchParamRegistry;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** HAPI's JPA server at http://127.0.0.1:PORT/fhir. Its arguments are STU3, R4 or R5, and the port. */
public class Serve {
  static final int THREADS = 16;
  static final Map<String, Class<?>> VERSIONS =
      Map.of("STU3", JpaDstu3Config.class, "R4", JpaR4Config.class, "R5", JpaR5Config.class);

  public static void main(String[] arguments) {
    try {
      var beans = new AnnotationConfigApplicationContext(VERSIONS.get(arguments[0]), Storage.class);
      listen(restLayer(beans, arguments[0]), Integer.parseInt(arguments[1]));
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1); // or HAPI's own threads would keep the process alive
    }
  }

  @SuppressWarnings("unchecked")
  static RestfulServer restLayer(ApplicationContext beans, String version) {
    var rest = new RestfulServer(beans.getBean(FhirContext.class));
    rest.registerProviders(beans.getBean(ResourceProviderFactory.class).createProviders());
    rest.registerProvider(beans.getBean(JpaSystemProvider.class));
    rest.setPagingProvider(beans.getBean(DatabaseBackedPagingProvider.class));
    rest.setDefaultResponseEncoding(EncodingEnum.JSON);
    rest.setDefaultPrettyPrint(true);

    var system = beans.getBean(IFhirSystemDao.class);
    var settings = beans.getBean(JpaStorageSettings.class);
    var parameters = beans.getBean(ISearchParamRegistry.class);
    rest.setServerConformanceProvider(version.equals("STU3")
        ? new JpaConformanceProviderDstu3(rest, system, settings, parameters)
        : new JpaCapabilityStatementProvider(
            rest, system, settings, parameters, beans.getBean(IValidationSupport.class)));
    return rest;
  }

  static void listen(RestfulServer rest, int port) throws Exception {
    var jetty = new Server(new QueuedThreadPool(THREADS, THREADS));
    var connector = new ServerConnector(jetty, 1, 1);
    connector.setHost("127.0.0.1");
    connector.setPort(port);
    jetty.addConnector(connector);

    var servlet = new ServletHolder(rest);
    servlet.setInitOrder(0);
    var handler = new ServletContextHandler();
    handler.addServlet(servlet, "/fhir/*");
    jetty.setHandler(handler);
    jetty.start();
  }
}
