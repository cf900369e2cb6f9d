"""Who belongs to a project: joining by invitation, changing role, leaving, and getting back in."""

from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User

from review.models import Invitation, PasswordReset
from tagging.engine.errors import CertoError
from tagging.locking import changing
from tagging.models import Member, Project, Role


def join(invitation: Invitation, user: User) -> None:
    """Save the user if they are new. Someone who already has a role keeps it, and the link stays unused."""
    project = invitation.project
    with changing(project.pk):
        if user.pk and project.role_of(user):
            raise CertoError(f"You already belong to {project}, so the invitation is still unused.")
        _use_up(invitation)
        if not user.pk:
            user.save()
        project.members.create(user=user, role=invitation.role)


def change_role(member: Member, role: Role, admin: User) -> None:
    with changing(member.project_id):
        if role != Role.ADMIN:
            _step_down(member, admin)
        Member.objects.filter(pk=member.pk).update(role=role)


def remove(member: Member, admin: User) -> None:
    """Their human tags stay."""
    with changing(member.project_id):
        _step_down(member, admin)
        member.delete()


def may_reset(admin: User, user: User) -> bool:
    """Whoever holds a reset link can become the user, so it must open nothing that the admin lacks."""
    if admin.is_superuser:
        return True
    administered = Project.objects.filter(members__user=admin, members__role=Role.ADMIN)
    return not user.is_superuser and not user.memberships.exclude(project__in=administered).exists()


def issue_reset(member: Member, admin: User) -> str:
    """The link's secret. Earlier links for this person stop working."""
    if not may_reset(admin, member.user):
        raise CertoError(
            f"{member.user} has access beyond your projects, so ask whoever runs this install for the link."
        )
    # A password would let them in after their provider had shut them out.
    if not member.user.has_usable_password():
        raise CertoError(f"{member.user} logs in through single sign-on, and has no password here.")
    with changing(member.project_id):
        PasswordReset.objects.filter(member__user=member.user).delete()
        return PasswordReset(member=member, issued_by=admin).issue()


def usable_reset(secret: str) -> PasswordReset | None:
    """The user may have joined another project since it was issued, or the admin stepped down."""
    reset = PasswordReset.opened_by(secret)
    return reset if reset and may_reset(reset.issued_by, reset.member.user) else None


def reset_password(reset: PasswordReset, form: SetPasswordForm) -> None:
    with changing(reset.member.project_id):
        _use_up(reset)
        form.save()


def _step_down(member: Member, admin: User) -> None:
    admins = member.project.members.filter(role=Role.ADMIN).values_list("pk", flat=True)
    # Whoever runs the install is an admin of every project, and so can be the one who remains.
    if list(admins) == [member.pk] and not admin.is_superuser:
        raise CertoError(f"{member.user} is the project's last admin; make someone else an admin first.")
    # A former admin could otherwise come back by a link of their own.
    member.project.invitations.filter(issued_by=member.user).delete()


def _use_up(link: Invitation | PasswordReset) -> None:
    deleted, _ = link.delete()
    if not deleted:
        raise CertoError("This link has just been used; ask for another.")
