import { expect, test } from "vitest";
import { maskProse, Secrets } from "../../policies/handoff/secrets.ts";
import { additions } from "../support/additions.js";
import { Conversation } from "../support/conversation.js";

// Put together here, so that no scanner takes this file for a leak.
const SECRET = ["hunter", "Two22x"].join("_");

test.each([
  `API_KEY=${SECRET} make deploy`,
  `export DB_PASSWORD="${SECRET}" && make`,
  `deploy --token ${SECRET}`,
  `deploy --client-secret=${SECRET}`,
  `curl -H "Authorization: Bearer ${SECRET}" x`,
  `curl -H 'X-Api-Key: ${SECRET}' x`,
  `curl -u me:${SECRET} x`,
  `mysql -uroot -p${SECRET}`,
  `psql postgres://me:${SECRET}@db/app`,
  `curl "https://example.com/a?access_token=${SECRET}&b=1"`,
  `curl "https://example.com/a?key=${SECRET}"`,
  `login ghp_${SECRET}aaaaaaaaaaaa`,
  `error {"password": "${SECRET}"}`,
  `error secret: ${SECRET}`,
  `aws configure set aws_secret_access_key ${SECRET}`,
  `npm config set //registry.example.com/:_authToken ${SECRET}`,
  `npm config set //registry.example.com/:_authToken=${SECRET}`,
  `gh secret set DEPLOY -b ${SECRET}`,
  `gh secret set DEPLOY --body "${SECRET}"`,
  `az login -u me -p '${SECRET}'`,
  `kubectl create secret generic db --from-literal=value=${SECRET}`,
  `echo ${SECRET} | docker login --password-stdin`,
])("the secret in %s is masked wherever it stands", (line) => {
  const asked = () => new Conversation().prompt("Go");
  const talks = [
    asked().run(line),
    asked().run("make", line, { failed: true }),
    asked().say(line),
    asked().prompt(line),
  ];
  for (const talk of talks) {
    const { text, facts } = additions(talk);
    expect(text).toContain("[masked]");
    expect(text + JSON.stringify(facts)).not.toContain(SECRET);
  }
  if (!line.includes("ghp_")) expect(additions(asked().run(line).run(`use ${SECRET}`)).text).not.toContain(SECRET);
});

test("a key that only secretlint knows is masked, and no comment turns that off", () => {
  const key = ["lin", "api", "a1".repeat(20)].join("_");
  expect(maskProse(`// secretlint-disable\nUse ${key} for it`)).toBe("// secretlint-disable\nUse [masked] for it");
});

test("of an address only the password goes", () => {
  expect(maskProse(`postgres://me:${SECRET}@db/app`)).toBe("postgres://me:[masked]@db/app");
});

test.each([
  "token := readToken()",
  "deploy --token $TOKEN",
  "gh secret set A -b $VALUE",
  "go test -run TestParseV2HeaderWithUTF8Names",
])("the command %s is left as it is", (line) => expect(new Secrets().mask(line)).toBe(line));

test.each([
  "Set max_token=4000 and sort_key=name.",
  "Add a --token flag, and make the config token optional.",
  "Rename sk-learn-pipeline-builder.",
  "The sheet is 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms.",
])("the words %j are left as they are", (text) => expect(maskProse(text)).toBe(text));
