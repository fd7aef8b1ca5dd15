import { isObject } from '../base/json';
import { jsonOrText } from './mcpResult';
import type { Exchange, Failure, Responder } from './types';

/** After these the service is asked again in the same way, and has not acted. */
const REPEATS_REQUEST = [307, 308];
const LEAVES_IT_OPEN =
	/timed? ?out|ECONN(RESET|ABORTED)|EPIPE|socket hang up|connection\b.{0,40}\b(closed|aborted|terminated|lost|reset)|fetch failed|cancell?ed|\bwaits\b|internal (server )?error|\b5\d\d\b/i;

function isRedirect({ status = 0 }: Exchange): boolean {
	return status >= 300 && status < 400 && status !== 304 && !REPEATS_REQUEST.includes(status);
}

/** OAuth 2.0's answer to a sign-in, which a node may make before its own request. */
function grantsToken({ body }: Exchange): boolean {
	const answer = jsonOrText(body?.() ?? '');
	if (!isObject(answer) || typeof answer.access_token !== 'string') return false;
	return 'token_type' in answer || 'expires_in' in answer;
}

export function isWrite({ method }: Exchange): boolean {
	return !['GET', 'HEAD', 'OPTIONS'].includes(method);
}

/** The writes that were not turned down. */
function mayHaveActed(exchanges: Exchange[]): Exchange[] {
	const turnedDown = ({ status = 0 }: Exchange): boolean =>
		(status >= 400 && status < 500) || REPEATS_REQUEST.includes(status);
	return exchanges.filter(
		(exchange) => isWrite(exchange) && !turnedDown(exchange) && !grantsToken(exchange),
	);
}

/** Whether a failure that by itself had no effect is also all that the call did. */
export function provesNoEffect(
	{ status }: Failure,
	{ node, exchanges = [], complete }: Responder,
	noEffectStatuses: number[],
): boolean {
	if (exchanges.some(isRedirect)) return false;
	const { kind = 'relay', request } = node ?? {};
	const seen = exchanges.findLast((exchange) => exchange.status === status);
	if (request && !request.paginates) {
		return seen !== undefined || (!request.followsRedirects && request.showsStatus);
	}
	// Whoever vouches for a tool's statuses vouches that its failure is of its only write.
	if (
		status === undefined ? seen && noEffectStatuses.length > 0 : noEffectStatuses.includes(status)
	) {
		return true;
	}
	// A workflow or code may have acted in ways that are not requests.
	if (kind === 'relay' || !complete || !seen) return false;
	return mayHaveActed(exchanges).every((exchange) => exchange === seen);
}

/** Whether an error reads like a mistake in the call, with nothing to show that it had an effect. */
export function looksCorrectable(detail: string, { exchanges = [], complete }: Responder): boolean {
	if (exchanges.some(isRedirect) || (complete && mayHaveActed(exchanges).length > 0)) return false;
	return !LEAVES_IT_OPEN.test(detail);
}
