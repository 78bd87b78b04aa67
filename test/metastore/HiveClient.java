import java.util.*;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.*;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.thrift.protocol.TBinaryProtocol;

/** Takes Hive's own client through its everyday calls, and prints a line for each: a name, a tab and the outcome. */
public class HiveClient {
  interface Work {
    void run() throws Exception;
  }

  static HiveMetaStoreClient hive;

  /** The generated client on the same connection, for fields that the other one has no argument for. */
  static ThriftHiveMetastore.Client bare() {
    return new ThriftHiveMetastore.Client(new TBinaryProtocol(hive.getTTransport()));
  }

  static void ask(String name, Callable<Object> call) {
    Object outcome;
    try {
      outcome = call.call();
    } catch (Exception error) {
      outcome = error.getClass().getSimpleName() + ": " + error.getMessage();
    }
    System.out.println(name + "\t" + outcome);
  }

  static void tell(String name, Work work) {
    ask(name, () -> {
      work.run();
      return "done";
    });
  }

  static StorageDescriptor storage(String type) {
    var serde = new SerDeInfo("", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", new HashMap<>());
    var columns = new ArrayList<>(List.of(new FieldSchema("id", "bigint", null), new FieldSchema("item", type, null)));
    return new StorageDescriptor(columns, null, "org.apache.hadoop.mapred.TextInputFormat",
        "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", false, -1, serde, List.of(), List.of(), Map.of());
  }

  static Table table(String name, String kind, String type) {
    var parameters = new HashMap<>(Map.of("pointer", "v1"));
    var keys = List.of(new FieldSchema("day", "string", null));
    return new Table(name, "shop", "etl", 0, 0, 0, storage(type), keys, parameters, null, null, kind);
  }

  static Partition partition(String day) {
    return new Partition(List.of(day), "shop", "sales", 0, 0, storage("string"), new HashMap<>(Map.of("rows", "1", "files", "2")));
  }

  static List<String> days(List<Partition> partitions) {
    return partitions.stream().map(each -> each.getValues().get(0)).toList();
  }

  static void commit(String expected, String next) throws Exception {
    var table = hive.getTable("shop", "sales");
    table.putToParameters("pointer", next);
    var request = new AlterTableRequest("shop", "sales", table);
    request.setExpectedParameterKey("pointer");
    request.setExpectedParameterValue(expected);
    bare().alter_table_req(request);
  }

  static void databases() {
    tell("create a database", () -> hive.createDatabase(new Database("shop", "First", null, Map.of())));
    tell("create it again", () -> hive.createDatabase(new Database("shop", null, null, Map.of())));
    ask("alter a database", () -> {
      var database = hive.getDatabase("shop");
      database.setDescription("Second");
      hive.alterDatabase("shop", database);
      return hive.getDatabase("shop").getDescription();
    });
    ask("databases by pattern", () -> hive.getDatabases("sh.p"));
    tell("a managed location", () -> {
      var database = new Database("other", null, null, Map.of());
      database.setManagedLocationUri("file:/elsewhere");
      hive.createDatabase(database);
    });
  }

  static void tables() {
    tell("create tables", () -> {
      hive.createTable(table("sales", "MANAGED_TABLE", "string"));
      hive.createTable(table("sale_2", "EXTERNAL_TABLE", "struct<price (usd):int>"));
    });
    ask("tables by pattern", () -> hive.getTables("shop", "sale."));
    ask("tables by type", () -> hive.listTableNamesByFilter("shop", "hive_filter_field_tableType__ = \"EXTERNAL_TABLE\"", (short) -1));
    ask("tables by name", () -> hive.listTableNamesByFilter("shop", "hive_filter_field_tableName__ like \".*es\"", (short) -1));
    tell("commit", () -> commit("v1", "v2"));
    tell("a commit that lost the race", () -> commit("v1", "v3"));
    ask("what was committed", () -> hive.getTable("shop", "sales").getParameters().get("pointer"));
    ask("a table with its statistics", () -> {
      var data = ColumnStatisticsData.longStats(new LongColumnStatsData(3, 7));
      var statistics = new ColumnStatistics(new ColumnStatisticsDesc(true, "shop", "sales"), List.of(new ColumnStatisticsObj("id", "bigint", data)));
      statistics.setEngine("hive");
      hive.updateTableColumnStatistics(statistics);
      return hive.getTable("shop", "sales", true, "hive").getColStats().getStatsObj().get(0).getStatsData().getLongStats().getNumDVs();
    });
    ask("another engine's statistics", () -> hive.getTableColumnStatistics("shop", "sales", List.of("id"), "impala"));
    tell("drop in another catalog", () -> bare().drop_table_req(new DropTableRequest("shop", "sales") {{ setCatalogName("spark"); }}));
  }

  static void partitions() {
    ask("add partitions", () -> days(hive.add_partitions(Arrays.asList(partition("1"), partition("2")), false, true)));
    ask("append by values", () -> hive.appendPartition("shop", "sales", List.of("3")).getValues());
    ask("append by name", () -> hive.appendPartition("shop", "sales", "day=4").getValues());
    ask("partition names", () -> hive.listPartitionNames("shop", "sales", (short) 3));
    ask("partitions by filter", () -> days(hive.listPartitionsByFilter("shop", "sales", "day > \"2\"", (short) -1)));
    ask("partitions by names", () -> {
      var request = new GetPartitionsPsWithAuthRequest("shop", "sales");
      request.setPartNames(List.of("day=2", "day=4"));
      return days(hive.listPartitionsWithAuthInfoRequest(request).getPartitions());
    });
    ask("some parameters and no columns", () -> {
      var request = new PartitionsRequest("shop", "sales");
      request.setIncludeParamKeyPattern("%s");
      request.setExcludeParamKeyPattern("f_le%");
      request.setSkipColumnSchemaForPartition(true);
      var first = bare().get_partitions_req(request).getPartitions().get(0);
      return first.getParameters() + " " + first.getSd().getCols();
    });
    ask("drop by values", () -> hive.dropPartition("shop", "sales", List.of("1"), false));
    ask("drop by name", () -> hive.dropPartition("shop", "sales", "day=2", false));
    ask("partitions left", () -> days(hive.listPartitions("shop", "sales", (short) -1)));
    ask("one table's notifications", () -> {
      var request = new NotificationEventRequest(0);
      request.setDbName("shop");
      request.setTableNames(List.of("sale_2"));
      return hive.getNextNotification(request, true, null).getEvents().stream().map(NotificationEvent::getEventType).toList();
    });
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    MetastoreConf.setVar(conf, ConfVars.THRIFT_URIS, args[0]);
    hive = new HiveMetaStoreClient(conf);
    databases();
    tables();
    partitions();

    MetastoreConf.setBoolVar(conf, ConfVars.METASTORE_CLIENT_FIELD_SCHEMA_FOR_PARTITIONS, true);
    hive = new HiveMetaStoreClient(conf);
    ask("columns left out", () -> hive.add_partitions(Arrays.asList(partition("5")), false, true).get(0).getSd().getColsSize());
    ask("columns given once", () -> {
      var own = partition("6");
      var request = new AddPartitionsRequest("shop", "sales", List.of(own), false);
      own.getSd().addToCols(new FieldSchema("note", "string", null));
      request.setPartitionColSchema(own.getSd().getCols());
      own.getSd().unsetCols();
      return bare().add_partitions_req(request).getPartitions().get(0).getSd().getColsSize();
    });

    var far = table("far", "MANAGED_TABLE", "string");
    far.getSd().setLocation("s3a://bucket/far");
    hive.createTable(far);
    hive.appendPartition("shop", "far", "day=1");
    var purge = PartitionDropOptions.instance().deleteData(true).purgeData(true);
    ask("purge a partition on S3", () -> hive.dropPartition("shop", "far", List.of("1"), purge));
    tell("purge a table on S3", () -> hive.dropTable("shop", "far", true, false, true));
    hive.dropTable("shop", "far");

    tell("drop a table", () -> hive.dropTable("shop", "sales"));
    ask("tables left", () -> hive.getAllTables("shop"));
    tell("drop a database", () -> hive.dropDatabase("shop", true, false, true));
    tell("drop it if it exists", () -> bare().drop_database_req(new DropDatabaseRequest("shop", true, false, false)));
    ask("databases left", () -> hive.getAllDatabases());
  }
}
