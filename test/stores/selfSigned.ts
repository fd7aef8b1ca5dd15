import { execFileSync } from 'node:child_process';

export function selfSigned(address: string) {
	const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 2';
	const names = ['-subj', '/CN=store', '-addext', `subjectAltName=IP:${address}`];
	const pem = execFileSync('openssl', [...request.split(' '), ...names], { stdio: 'pipe' });
	const [key, certificate] = pem.toString().split(/(?=-----BEGIN CERTIFICATE)/);
	return { key, certificate };
}
