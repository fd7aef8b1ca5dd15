import { BlockList, isIP } from 'node:net';
import { ok, problem, warning, type Finding } from './finding';
import { unquoted, type N8nSettings } from './n8nSettings';

const FIX =
	'Set N8N_WEBHOOK_URL to the address at which approvers reach n8n, such as https://n8n.example.com/.';

function within(...ranges: string[]): (host: string) => boolean {
	const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
	const list = new BlockList();
	for (const [start, bits] of ranges.map((range) => range.split('/'))) {
		list.addSubnet(start, Number(bits), family(start));
	}
	return (host) => list.check(host, family(host));
}

const isOwnAddress = within('127.0.0.0/8', '0.0.0.0/8', '::/127');
const isPrivateAddress = within(
	...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '169.254.0.0/16', '100.64.0.0/10'],
	...['fc00::/7', 'fe80::/10'],
);
const OWN_NAME = /(^|\.)localhost$|\.(docker|containers)\.internal$/;
const PRIVATE_NAME = /^[^.:]+$|\.(local|internal|lan|home\.arpa|svc)$/;

function baseOfLinks(settings: N8nSettings): string {
	const { N8N_PROTOCOL, N8N_HOST = 'localhost', N8N_PORT } = settings;
	const own = `${unquoted(N8N_PROTOCOL) || 'http'}://${unquoted(N8N_HOST)}:${N8N_PORT || 5678}`;
	return unquoted(settings.N8N_WEBHOOK_URL) || unquoted(settings.WEBHOOK_URL) || own;
}

/** Judged by its form alone: no name is looked up, and nothing is fetched. */
export function checkAddress(settings: N8nSettings): Finding {
	const base = baseOfLinks(settings);
	if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
		// Not quoted, as it may hold a password.
		return problem("n8n's webhook address is not a whole http or https URL.", FIX);
	}
	const { origin, hostname, protocol } = new URL(base);
	const host = hostname.replace(/^\[|[\].]$/g, '');
	const links = `Approval links lead to ${origin}`;
	if (isOwnAddress(host) || OWN_NAME.test(host)) {
		return problem(`${links}, which opens on no other machine.`, FIX);
	}
	if (isPrivateAddress(host) || PRIVATE_NAME.test(host)) {
		return warning(`${links}, which opens only inside that network.`, FIX);
	}
	if (protocol === 'https:') return ok(`${links}.`);
	return warning(`${links}, unencrypted. Whoever reads a link on its way can use it.`, FIX);
}
