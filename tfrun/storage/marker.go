package storage

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terrahook/tfrun/job"
)

// MarkerSecret is one workspace's marker, as it was last read or written.
type MarkerSecret struct {
	// Marker is zero while there is none.
	job.Marker
	namespace Namespace
	secret    corev1.Secret
}

// LoadMarker reads the marker of an object's workspace.
func (n Namespace) LoadMarker(ctx context.Context, owner, workspace string) (*MarkerSecret, error) {
	m := &MarkerSecret{namespace: n}
	name := job.MarkerName(owner, workspace)
	err := n.Get(ctx, Secrets, name, &m.secret)
	if apierrors.IsNotFound(err) {
		// No owner, and none of the object's labels, by which Argo CD would prune it.
		m.secret.ObjectMeta = metav1.ObjectMeta{Name: name, Labels: job.Labels(owner, job.RoleMarker)}
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	marker, err := job.DecodeMarker(m.secret.Data)
	if err != nil {
		return nil, fmt.Errorf("marker %s can't be read: %w", name, err)
	}
	m.Marker = *marker
	return m, nil
}

// Exists reports whether the marker has a Secret.
func (m *MarkerSecret) Exists() bool { return m.secret.UID != "" }

// Save writes the marker, if it has changed.
func (m *MarkerSecret) Save(ctx context.Context) error {
	data, err := m.Encode()
	if err != nil || maps.EqualFunc(data, m.secret.Data, bytes.Equal) {
		return err
	}
	// Only the claim's holder writes it, so there is nothing to compare and swap. It can have been
	// deleted meanwhile, or created by a call whose answer was lost.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: m.secret.Name, Labels: m.secret.Labels}, Data: data}
	if m.Exists() {
		err = m.namespace.Update(ctx, Secrets, secret)
	}
	if !m.Exists() || apierrors.IsNotFound(err) {
		err = m.namespace.Create(ctx, Secrets, secret)
	}
	if apierrors.IsAlreadyExists(err) {
		err = m.namespace.Update(ctx, Secrets, secret)
	}
	if err == nil {
		m.secret = *secret
	}
	return err
}

// Remove deletes the marker, if there is one.
func (m *MarkerSecret) Remove(ctx context.Context) error {
	if !m.Exists() {
		return nil
	}
	if err := m.namespace.Delete(ctx, Secrets, m.secret.Name); err != nil {
		return err
	}
	m.Marker, m.secret.UID, m.secret.Data = job.Marker{}, "", nil
	return nil
}
