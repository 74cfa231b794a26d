// Throwaway RSA keys and certificates, made once for each test file.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folder = mkdtempSync(join(tmpdir(), 'orderonce-keys-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

export function fileWith(content) {
  const path = join(folder, randomBytes(8).toString('hex'));
  writeFileSync(path, content);
  return path;
}

/** A key pair with a certificate of its own making, which is also good for TLS on `address`. */
export function identity(name, { type = 'rsa', address = '127.0.0.1' } = {}) {
  const { privateKey, publicKey } = generateKeyPairSync(type, { modulusLength: 2048, namedCurve: 'P-256' });
  const privatePem = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const serial = `5A${randomBytes(15).toString('hex').toUpperCase()}`;
  const certificateFile = fileWith('');
  execFileSync('openssl', [
    ...['req', '-x509', '-days', '2', '-key', fileWith(privatePem), '-out', certificateFile],
    ...['-subj', `/C=CN/O=Test Pay/OU=Certification Authority/CN=${name}`, '-set_serial', `0x${serial}`],
    ...['-addext', `subjectAltName=IP:${address}`],
  ]);
  const publicPem = publicKey.export({ type: 'spki', format: 'pem' });
  const certificate = readFileSync(certificateFile, 'utf8');
  return { privateKey, publicKey, privatePem, publicPem, serial, certificate, certificateFile };
}

export const MERCHANT = identity('merchant');
export const CHANNEL = identity('channel');
export const STRANGER = identity('stranger');
export const TLS = identity('server', { type: 'ec' });
