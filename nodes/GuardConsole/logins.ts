import type {
	ICredentialsDecrypted,
	IHookFunctions,
	INodeCredentialTestResult,
	IWebhookFunctions,
} from 'n8n-workflow';
import { ConfigurationError, messageOf } from '../../core';
import type { Login } from '../../pages/console/signIn';

export const LOGIN_CREDENTIAL = 'toolGuardConsoleApi';
const MIN_PASSWORD_LENGTH = 12;

function loginsIn({
	user,
	password,
	readOnlyUser,
	readOnlyPassword,
}: Record<string, unknown>): Login[] {
	const logins = [
		{ name: String(user ?? '').trim(), password: String(password ?? ''), mayAct: true },
		{
			name: String(readOnlyUser ?? '').trim(),
			password: String(readOnlyPassword ?? ''),
			mayAct: false,
		},
	].filter(({ name, mayAct }) => name || mayAct);
	const isSound = (login: Login): boolean =>
		/^[^:]+$/.test(login.name) && login.password.length >= MIN_PASSWORD_LENGTH;
	if (logins.every(isSound) && logins[0].name !== logins[1]?.name) return logins;
	throw new ConfigurationError(
		`Each login of Guard Console needs a name of its own with no colon, and a password of at least ${MIN_PASSWORD_LENGTH} characters`,
	);
}

export async function readLogins(context: IWebhookFunctions | IHookFunctions): Promise<Login[]> {
	if (!context.getNode().credentials?.[LOGIN_CREDENTIAL]) {
		throw new ConfigurationError(
			'Guard Console lets nobody in until it has a Guard Console Login credential',
		);
	}
	return loginsIn(await context.getCredentials(LOGIN_CREDENTIAL));
}

export async function testLogins({
	data,
}: ICredentialsDecrypted): Promise<INodeCredentialTestResult> {
	try {
		return {
			status: 'OK',
			message: `${loginsIn(data ?? {})
				.map(({ name }) => name)
				.join(' and ')} can sign in.`,
		};
	} catch (error) {
		return { status: 'Error', message: messageOf(error) };
	}
}
