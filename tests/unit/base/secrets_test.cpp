#include "td/base/secrets.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <string>

using namespace td;

TEST_CASE("is_secret_name matches complete segments") {
  for (const char* name :
       {"API_TOKEN", "dbPassword", "PGPASSWORD", "SYSTEM_ACCESSTOKEN", "AWS_SECRET_ACCESS_KEY", "APIKey",
        "--api-key", "ConnectionStrings__Default", "ConnectionStrings__File", "AZURE_DEVOPS_EXT_PAT",
        "DB_PASS", "MYSQL_PWD", "Jwt:SigningKey", "NPM_CONFIG__AUTH", "Password2", "SENTRY_DSN",
        "GOOGLE_CREDENTIALS", "TOKEN_FOR_TESTS"}) {
    CAPTURE(name);
    CHECK(is_secret_name(name));
  }
  for (const char* name :
       {"", "AUTHOR", "KEYBOARD_LAYOUT", "PASSTHROUGH", "AuthScheme", "PATH", "PWD", "OLDPWD", "MONKEY",
        "TOKENIZER", "TOKEN_LIFETIME", "MinPasswordLength", "KEY_COUNT", "SSH_AUTH_SOCK", "BYPASS"}) {
    CAPTURE(name);
    CHECK_FALSE(is_secret_name(name));
  }
}

TEST_CASE("is_secret_value recognizes credentials by form") {
  // The tokens are concatenated so that secret scanners do not report this file.
  for (const std::string& value : std::initializer_list<std::string>{
           "Server=db;User Id=sa;Password=hunter2", "Server=db; PWD=x;", "postgres://user:pw@db/shop",
           "https://example.test/blob?sv=1&sig=abc", R"({"user":"a","password":"b"})", "Bearer abc",
           std::string("ghp") + "_0123456789abcdefSECRET", std::string("eyJ") + "hbGciOiJIUzI1NiJ9.e30.x",
           std::string("-----BEGIN RSA ") + "PRIVATE KEY-----\nabc", "0123456789abcdef0123456789abcdef",
           "q8Zr/T2mXv+9LkP4wYb7/Hs1NdE6uJ0c=="}) {
    CAPTURE(value);
    CHECK(is_secret_value(value));
  }
  for (const char* value : {"", "Basic", "Server=db;Integrated Security=true", "Server=db;Password=;",
                            "https://example.test/@scope/package",
                            "/usr/share/dotnet/sdk/11.0.100/Sdks/Microsoft.NET.Sdk:/usr/lib/x86_64-linux-gnu",
                            "npm_package_version", "Shop.Tests.CalculatesTheTotalPriceOfAnEmptyCart",
                            "2027-01-08T15:47:21.0000000Z", "en_US.UTF-8", "Category!=Integration"}) {
    CAPTURE(value);
    CHECK_FALSE(is_secret_value(value));
  }
}

TEST_CASE("is_secret_value recognizes an assignment to a secret name in each syntax") {
  for (const char* value :
       {"POSTGRES_PASSWORD: x", "db:\n  environment:\n    POSTGRES_PASSWORD: x\n", "  - api_key:\tx",
        "password:\n  x", "env: {DB_PASS: x}", "{'password':'x'}", R"({"password" : "x"})",
        "Authorization: Basic eA==", "curl -H 'X-Api-Key: x'", "Jwt:Key=x", "password := x",
        "<User>a</User><Password>x</Password>", "tool --api-key x --verbose", "FROM base\nENV DB_PASSWORD x",
        "- name: DB_PASSWORD\n  value: x"}) {
    CAPTURE(value);
    CHECK(is_secret_value(value));
  }
  for (const char* value :
       {"ConnectionStrings:Default", "Jwt:Issuer", "Unexpected token: comma", "USE_AUTH: true\nLEVEL: 3",
        "TOKEN_LIFETIME: 60", "password:", "<Password></Password> <Token/> <Level>3</Level>",
        "tool --no-auth --verbose", "tool --sort=key file", "- name: LEVEL\n  value: x", "token -> value"}) {
    CAPTURE(value);
    CHECK_FALSE(is_secret_value(value));
  }
}

TEST_CASE("is_secret_value recognizes nearly all random Base64 strings") {
  constexpr std::string_view k_alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::mt19937 random(1);
  int detected_count = 0;
  for (int sample = 0; sample < 1000; ++sample) {
    std::string value(44, ' ');
    for (char& character : value) {
      character = k_alphabet[random() % k_alphabet.size()];
    }
    detected_count += is_secret_value(value) ? 1 : 0;
  }
  CHECK(detected_count >= 980);
}

TEST_CASE("is_secret is false for a Boolean value under a secret name") {
  CHECK_FALSE(is_secret("USE_AUTH", "True"));
  CHECK(is_secret("NPM_AUTH", "abc"));
  CHECK(is_secret("DATABASE", "Host=db;Password=abc"));
}
