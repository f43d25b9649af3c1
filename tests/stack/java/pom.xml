<!-- Each profile is one class path, which ../install copies into a folder of that name. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>avro-codegen</groupId>
  <artifactId>stack</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <apicurio2>2.6.13.Final</apicurio2>
    <avro>1.12.2</avro>
    <kafka>4.4.0</kafka>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>org.apache.avro</groupId><artifactId>avro</artifactId><version>${avro}</version></dependency>
      <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>${kafka}</version></dependency>
      <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-api</artifactId><version>${kafka}</version></dependency>
    </dependencies>
  </dependencyManagement>

  <profiles>
    <profile>
      <id>kafka</id>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${kafka}</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-runtime</artifactId><version>${kafka}</version></dependency>
        <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>debezium</id>
      <dependencies>
        <dependency><groupId>io.debezium</groupId><artifactId>debezium-connector-postgres</artifactId><version>3.7.1.Final</version></dependency>
        <dependency><groupId>io.apicurio</groupId><artifactId>apicurio-registry-utils-converter</artifactId><version>${apicurio2}</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>avro-compiler</id>
      <dependencies>
        <dependency><groupId>org.apache.avro</groupId><artifactId>avro-compiler</artifactId><version>${avro}</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>serdes-2</id>
      <dependencies>
        <dependency><groupId>io.apicurio</groupId><artifactId>apicurio-registry-serdes-avro-serde</artifactId><version>${apicurio2}</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>serdes-3</id>
      <dependencies>
        <dependency><groupId>io.apicurio</groupId><artifactId>apicurio-registry-avro-serde-kafka</artifactId><version>3.1.7</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
