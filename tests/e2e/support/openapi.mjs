// Holds real calls against openapi.yaml.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';

export const OPENAPI = readFileSync(new URL('../../../openapi.yaml', import.meta.url), 'utf8');
const description = parse(OPENAPI, { maxAliasCount: -1 });
const ajv = addFormats(new Ajv({ strictTypes: false, allErrors: true }));

/** The node with every `$ref` replaced by what it names. */
function resolved(node) {
  if (Array.isArray(node)) return node.map(resolved);
  if (typeof node !== 'object' || node === null) return node;
  const { $ref, ...own } = node;
  const members = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, resolved(value)]));
  if (!$ref) return members;
  const target = $ref
    .split('/')
    .slice(1)
    .reduce((parent, name) => parent?.[name], description);
  return { ...resolved(target ?? assert.fail(`${$ref} names nothing`)), ...members };
}

/** The schema with no room for members that it does not describe, which the published one leaves for later releases. */
function closed(schema) {
  const copy = { ...schema };
  if (schema.items) copy.items = closed(schema.items);
  if (schema.allOf) copy.allOf = schema.allOf.map((part) => ({ ...closed(part), unevaluatedProperties: undefined }));
  if (!schema.properties) return schema.allOf ? { ...copy, unevaluatedProperties: false } : copy;
  copy.properties = Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, closed(part)]));
  return { ...copy, unevaluatedProperties: false };
}

export const OPERATIONS = Object.entries(resolved(description.paths)).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    name: `${method.toUpperCase()} ${path}`,
    pattern: new RegExp(`^${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '[^/]+')}$`),
  })),
);

function assertFits(what, content, headers, text) {
  const type = headers['content-type']?.split(';')[0];
  const media = content?.[type] ?? assert.fail(`${what}: ${type} is not described`);
  media.validate ??= ajv.compile(closed(media.schema));
  if (media.validate(type.endsWith('json') ? JSON.parse(text) : text)) return;
  const faults = media.validate.errors.map((e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`);
  assert.fail(`${what}: ${faults.join('; ')}\n${text}`);
}

/** Fails unless the reply is as described, and the request too if it succeeded. Gives the operation. */
export function assertConforms(request, reply) {
  const [path, query] = request.path.split('?');
  const operation = OPERATIONS.find(({ pattern }) => pattern.test(`${request.method} ${path}`));
  assert.ok(operation, `${request.method} ${path} is not described`);
  const what = `${operation.name} ${reply.status}`;
  const response = operation.responses[reply.status] ?? operation.responses.default;
  if (response.content || reply.text) assertFits(what, response.content, reply.headers, reply.text);
  for (const [name, { required }] of Object.entries(response.headers ?? {}))
    assert.ok(!required || name.toLowerCase() in reply.headers, `${what} lacks ${name}`);
  if (reply.status >= 400) return operation;

  const parameters = operation.parameters ?? [];
  for (const name of new URLSearchParams(query).keys())
    assert.ok(
      parameters.some((known) => known.in === 'query' && known.name === name),
      `${what}: ${name} is not described`,
    );
  if (request.text || operation.requestBody?.required)
    assertFits(`the request of ${what}`, operation.requestBody?.content, request.headers, request.text);
  return operation;
}
