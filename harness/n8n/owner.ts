/** The account that every local instance is set up with. */
export const owner = {
	email: 'owner@example.com',
	password: 'ToolGuard-demo-1',
	firstName: 'Demo',
	lastName: 'Owner',
};
