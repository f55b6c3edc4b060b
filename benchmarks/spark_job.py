"""A shuffle, a join and an SQL aggregate on a driver and two executors, each a VM from JAVA_HOME.

It prints the results as JSON, with the name of each VM and the times taken. Arguments are more `spark.NAME=VALUE`.
"""

import json
import sys
import time

from pyspark.sql import SparkSession

EXECUTORS = 2

start = time.monotonic()
builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
settings = {
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "4",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "600s",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
}
spark = builder.config(map=settings | dict(argument.split("=", 1) for argument in sys.argv[1:])).getOrCreate()
started = time.monotonic()

spark.range(5000).selectExpr("id", "concat('c', id * 31 % 97) as city").createOrReplaceTempView("buyer")
spark.range(200_000).selectExpr("id * 7919 % 5000 as buyer", "id * 613 % 9973 as price").createOrReplaceTempView("sale")
pairs = spark.sparkContext.parallelize(range(20_000), 4).map(lambda number: (number * number % 101, number))
totals = "select city, count(*), sum(price) from sale join buyer on buyer.id = sale.buyer group by city order by city"
names = "select distinct java_method('java.lang.System', 'getProperty', 'java.vm.name') from range(0, 4, 1, 4)"
results = {"shuffle": sorted(pairs.reduceByKey(int.__add__).collect()), "aggregate": spark.sql(totals).collect()}
finished = time.monotonic()

vms = [spark._jvm.System.getProperty("java.vm.name"), *(name for (name,) in spark.sql(names).collect())]
# The driver joins the list as it asks for the executors.
members = spark._jsc.sc().statusStore().executorList(True)
joined = [members.apply(position).addTime().getTime() / 1000 for position in range(members.size())]
spark.stop()
seconds = {"session": started - start, "executors": max(joined) - min(joined), "job": finished - started}
print(json.dumps({"results": results, "vms": vms, "seconds": seconds}))
